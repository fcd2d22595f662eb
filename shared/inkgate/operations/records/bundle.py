"""All that is known of one transaction or visit, as a ZIP file that needs no inkgate."""

import hashlib
import io
import zipfile
from dataclasses import dataclass, field
from datetime import datetime

import jinja2
from pydantic import BaseModel
from sqlalchemy import or_, select

from inkgate.errors import BadInput, NotFound, Refusal
from inkgate.operations.actor import Actor
from inkgate.operations.records.audit import AuditView
from inkgate.operations.records.grounds import grounds_of
from inkgate.operations.records.outcomes import OutcomeView
from inkgate.operations.records.thresholds import CHANGED
from inkgate.operations.reviewing.cases import Case, StepView, load_case
from inkgate.protocol.fields import IDENTIFIER, checked
from inkgate.signature import Ink, ink_png
from inkgate.store.tables import AuditEntry, Decision
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Origin

# A mandate of ten signatories who each needed several scans stays well below.
MAX_CAPTURES = 200

_PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader("inkgate.operations.records", "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=lambda value: f"{value:%Y-%m-%d %H:%M:%S} UTC" if type(value) is datetime else value,
)


class Reference(BaseModel):
    origin: Origin
    at: datetime
    image: str


class Exhibit(BaseModel):
    """One capture. Each image is the name of a file in the bundle."""

    capture: OutcomeView
    grounds: str | None
    image: str | None
    cleaning: str | None
    references: list[Reference]
    history: list[StepView]


class ScanCheck(BaseModel):
    """Whether a copy of a scan is, byte for byte, a file that was judged."""

    sha256: str
    judged: bool | None  # none if some capture's hash is not on record, and no other matches
    capture_ids: list[str]

    def as_text(self) -> str:
        if self.judged:
            return f"This is the file that was judged, as capture {', '.join(self.capture_ids)}."
        if self.judged is None:
            return "It cannot be told whether this file was judged: a hash is not on record."
        return "This is not a file that was judged here."


class Dossier(BaseModel):
    transaction: str | None
    made_at: datetime
    made_by: str
    scan: ScanCheck | None
    exhibits: list[Exhibit]
    audit: list[AuditView]


@dataclass(frozen=True)
class Bundle:
    dossier: Dossier
    archive: bytes


def evidence_bundle(
    store: Store,
    actor: Actor,
    transaction: str | None = None,
    sha256: str | None = None,
    capture: str | None = None,
) -> Bundle:
    """Gathers the evidence of a transaction, or of one `capture`'s visit.

    `sha256` is the hash of the bank's own copy of the scan, to be checked against those judged.
    """
    if (transaction is None) == (capture is None):
        raise BadInput("Evidence is of a transaction or of a capture: name one.", "bad_evidence")
    about = checked("capture" if capture else "transaction", IDENTIFIER, capture or transaction)
    with store.write() as work:
        latest = {each.subject or "": each for each in _captures(work, actor, transaction, about)}
        for subject in sorted(latest):
            # One who is erased meanwhile must not be named again.
            named = subject if work.lock_subject(subject) else None
            work.audit(actor.name, "exported evidence", named, about, latest[subject])
    files = _Files()
    with store.read() as work:
        decisions = _captures(work, actor, transaction, about)
        cases = [load_case(work, actor, decision) for decision in decisions]
        audit = _audit(work, actor, about, decisions)
    dossier = Dossier(
        transaction=transaction or decisions[-1].transaction,
        made_at=work.now,
        made_by=actor.name,
        scan=_check(sha256.lower(), [case.capture for case in cases]) if sha256 else None,
        exhibits=[_exhibit(case, number, files) for number, case in enumerate(cases, 1)],
        audit=audit,
    )
    files.add("evidence.json", dossier.model_dump_json(indent=2).encode())
    files.add("index.html", _PAGES.get_template("bundle.html").render(vars(dossier)).encode())
    return Bundle(dossier, files.zipped(work.now))


def _captures(work: Work, actor: Actor, transaction: str | None, about: str) -> list[Decision]:
    """Returns the captures that are named and the rest of their visits, the oldest first."""
    named = Decision.transaction == about if transaction else Decision.id == about
    visible = select(Decision).where(actor.may_see(Decision))
    found = set(work.sql.scalars(visible.where(named).limit(MAX_CAPTURES + 1)))
    if not found:
        raise NotFound(f"No capture has the {'transaction id' if transaction else 'id'} {about}.")
    if len(found) > MAX_CAPTURES:
        raise Refusal(f"Over {MAX_CAPTURES} captures share this transaction id.", "too_large")
    rest = visible.where(Decision.visit_id.in_({each.visit_id for each in found}))
    found.update(work.sql.scalars(rest.order_by(Decision.at.desc()).limit(MAX_CAPTURES)))
    return sorted(found, key=lambda each: each.at)


def _audit(work: Work, actor: Actor, about: str, decisions: list[Decision]) -> list[AuditView]:
    """Returns the subjects' trails, and what was done to the transaction or the thresholds."""
    theirs = AuditEntry.subject.in_({each.subject for each in decisions})
    about_it = AuditEntry.detail.in_([about, *(each.id for each in decisions)])
    thresholds = (AuditEntry.action == CHANGED) & (AuditEntry.at <= decisions[-1].at)
    of_nobody = AuditEntry.subject.is_(None) & (about_it | thresholds)
    query = select(AuditEntry).where(or_(theirs, of_nobody), actor.may_see(AuditEntry))
    found = work.sql.scalars(query.order_by(AuditEntry.id))
    return [AuditView.model_validate(entry) for entry in found]


def _check(sha256: str, captures: list[OutcomeView]) -> ScanCheck:
    same = [each.capture_id for each in captures if each.file_sha256 == sha256]
    certain = same or all(each.file_sha256 for each in captures)
    return ScanCheck(sha256=sha256, judged=bool(same) if certain else None, capture_ids=same)


def _exhibit(case: Case, number: int, files: "_Files") -> Exhibit:
    return Exhibit(
        capture=case.capture,
        grounds=grounds_of(case.capture),
        image=case.ink and files.draw(f"captures/{number}.png", case.ink),
        cleaning=files.add(f"captures/{number}-page.png", case.cleaning) if case.cleaning else None,
        references=[
            Reference(
                origin=each.origin,
                at=each.at,
                image=files.draw(f"references/{each.id}.png", each.ink),
            )
            for each in case.references
        ],
        history=case.history,
    )


@dataclass(frozen=True)
class _Files:
    contents: dict[str, bytes] = field(default_factory=dict)

    def add(self, name: str, content: bytes) -> str:
        self.contents[name] = content
        return name

    def draw(self, name: str, ink: Ink) -> str:
        return name if name in self.contents else self.add(name, ink_png(ink))

    def zipped(self, at: datetime) -> bytes:
        sums = (
            f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in self.contents.items()
        )
        self.add("SHA256SUMS", "".join(sums).encode())
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as zipped:
            for name, content in self.contents.items():
                entry = zipfile.ZipInfo(name, at.timetuple()[:6])
                zipped.writestr(entry, content, zipfile.ZIP_DEFLATED)
        return archive.getvalue()
