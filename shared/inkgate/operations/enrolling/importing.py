"""Enrolling from a bank's existing specimen scans."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from pydantic import BaseModel

from inkgate.errors import BadInput, Outage, Refusal
from inkgate.operations.actor import Actor
from inkgate.operations.enrolling.archives import Archive, LeftOut, Source
from inkgate.operations.enrolling.replacements import may_replace
from inkgate.operations.enrolling.specimens import FULL, add_specimens
from inkgate.protocol.fields import IDENTIFIER, checked
from inkgate.runtime.folders import inspect_path
from inkgate.signature import (
    Ink,
    Inspection,
    Profile,
    is_duplicate,
    slant_too_high,
    split_by_writer,
    with_print,
)
from inkgate.store.alerts import raise_event
from inkgate.store.revocations import was_erased
from inkgate.store.subjects import load_enrolment, lock_or_add, references_of
from inkgate.store.tables import Replacement, Subject
from inkgate.store.work import Store, Work
from inkgate.templates.ahead import ahead
from inkgate.templates.building import inks
from inkgate.templates.references import add_sample, outgoing, replace_references
from inkgate.vocabulary import MAX_REFERENCES, MIN_REFERENCES, Origin, Reason, Rectangle

_PRINTED = "obscured: some ink repeats exactly in another specimen, so it is print or a stamp"

_MOST_TO_ADD = 60
_FEW = f"With fewer than {MIN_REFERENCES}, many visits are referred until more are added."
_ERASED = (
    "This id was erased, and an archive may still hold that person's signatures. "
    "To import them all the same, add --include-erased (in the API, include_erased)."
)


class ImportState(StrEnum):
    IMPORTED = "imported"
    WOULD_IMPORT = "would_import"
    ADDED = "added"
    WOULD_ADD = "would_add"
    ALREADY_ENROLLED = "already_enrolled"
    REPLACED = "replaced"
    WOULD_REPLACE = "would_replace"
    NEEDS_APPROVAL = "needs_approval"
    ERASED = "erased"
    FAILED = "failed"
    LEFT_OUT = "left_out"  # files that are nobody's


def _counted(references: int) -> str:
    return f"{references} reference{'s' * (references != 1)}"


class Imported(BaseModel):
    subject: str | None
    result: ImportState
    references: int = 0
    left_out: list[LeftOut] = []
    detail: str | None = None

    def as_text(self) -> str:
        count = f", {_counted(self.references)}" if self.references else ""
        heading = f"{self.subject}: {self.result}{count}" if self.subject else "Of no subject:"
        lines = [heading + (f". {self.detail}" if self.detail else "")]
        return "\n".join(
            lines + [f"    left out {each.file}: {each.reason}" for each in self.left_out]
        )


@dataclass(frozen=True)
class _Specimen:
    name: str
    ink: Ink
    high_slant: bool


@dataclass(frozen=True)
class Import:
    store: Store
    actor: Actor
    profile: Profile
    fields: Sequence[Rectangle | None]
    dry_run: bool
    add: bool = False  # to the references of subjects who are enrolled already
    replace: bool = False
    include_erased: bool = False
    operator: str | None = None  # who asks, where the actor is a host

    def __post_init__(self) -> None:
        if self.add and self.replace:
            raise BadInput("An import adds to references or replaces them, not both.", "bad_import")

    def take(self, subject_id: str, files: Sequence[Source]) -> Imported:
        """Imports one subject in one transaction, so an import can stop anywhere and go on."""
        left_out: list[LeftOut] = []
        report = partial(Imported, subject=ascii(subject_id))
        try:
            report = partial(Imported, subject=checked("subject", IDENTIFIER, subject_id))
            result, references, detail = self._take(subject_id, files, left_out)
        except Outage:
            raise
        except Refusal as refusal:
            return report(result=ImportState.FAILED, left_out=left_out, detail=str(refusal))
        return report(result=result, references=references, left_out=left_out, detail=detail)

    def _take(
        self, subject_id: str, files: Sequence[Source], left_out: list[LeftOut]
    ) -> tuple[ImportState, int, str | None]:
        """Returns the result, the subject's references and a remark. It adds to `left_out`."""
        with self.store.read() as work:
            subject = work.sql.get(Subject, subject_id)
            enrolled = bool(subject and subject.template_id)
            if self._stays_erased(work, subject_id, enrolled):
                return ImportState.ERASED, 0, _ERASED
        if subject and enrolled and not (self.add or self.replace):
            return ImportState.ALREADY_ENROLLED, subject.references, None
        adding = enrolled and self.add
        specimens = self._usable(files, _MOST_TO_ADD if adding else MAX_REFERENCES, left_out)
        # Those that are added answer to the references, each by itself.
        specimens = specimens if adding else _agreeing(specimens, left_out)
        if not specimens:
            mixed = any(each.reason == Reason.INCONSISTENT for each in left_out)
            raise Refusal("They are not all one person's." if mixed else "No specimen is usable.")
        if adding:
            return *self._add(subject_id, specimens, left_out), None
        would = ImportState.WOULD_REPLACE if enrolled else ImportState.WOULD_IMPORT
        result = would if self.dry_run else self._keep(subject_id, specimens)
        return result, len(specimens), _FEW if len(specimens) < MIN_REFERENCES else None

    def _usable(
        self, files: Sequence[Source], most: int, left_out: list[LeftOut]
    ) -> list[_Specimen]:
        kept: list[_Specimen] = []
        for source in files:
            for number, field in enumerate([source.field] if source.field else self.fields, 1):
                name = source.name
                if source.field:
                    name += f" (field {','.join(f'{edge:g}' for edge in source.field)})"
                elif len(self.fields) > 1:
                    name += f" (field {number})"
                found = inspect_path(source.file, field, sample=True, page=source.page)
                if reason := _objection(found, kept, most):
                    left_out.append(LeftOut(file=name, reason=reason))
                elif found.ink:
                    high_slant = slant_too_high(found.slant or 0, self.profile.slant_limit)
                    kept.append(_Specimen(name, found.ink, high_slant))
        return kept

    def _add(
        self, subject_id: str, new: list[_Specimen], left_out: list[LeftOut]
    ) -> tuple[ImportState, int]:
        given = [each.ink for each in new]
        done = add_specimens(self.store, self.actor, self.profile, subject_id, given, self.dry_run)
        objections = zip(new, done.objections, strict=True)
        left_out += [LeftOut(file=each.name, reason=why) for each, why in objections if why]
        if None in done.objections:
            return ImportState.WOULD_ADD if self.dry_run else ImportState.ADDED, done.references
        had_them = {Reason.DUPLICATE, FULL}.intersection(done.objections)
        return ImportState.ALREADY_ENROLLED if had_them else ImportState.FAILED, done.references

    def _stays_erased(self, work: Work, subject_id: str, enrolled: bool) -> bool:
        """Whether to leave an id out. It may be someone else's by now, so replacing counts too."""
        enrols = self.replace or not enrolled
        return enrols and not self.include_erased and was_erased(work, subject_id)

    def _keep(self, subject_id: str, specimens: list[_Specimen]) -> ImportState:
        new = [each.ink for each in specimens]
        old = ahead(self.store, subject_id, partial(outgoing, self.profile, new))
        with self.store.write() as work:
            subject = lock_or_add(work, subject_id)
            replacing = bool(subject.template_id)
            if self._stays_erased(work, subject_id, replacing):
                raise Refusal(_ERASED)
            if replacing and (not self.replace or _has_same_references(work, subject, specimens)):
                return ImportState.ALREADY_ENROLLED
            enrolment = load_enrolment(work, subject_id)
            if enrolment and enrolment.is_open(work.now):
                raise Refusal("An enrolment is open for this subject. Finish it or cancel it.")
            asked = _replacement(subject_id, specimens)
            if replacing and not may_replace(work, self.actor, self.operator, asked):
                return ImportState.NEEDS_APPROVAL
            replaced = old(work, subject)
            samples = [
                add_sample(work, subject, each.ink.to_bytes(), each.high_slant)
                for each in specimens
            ]
            for concern in replace_references(
                work, subject, samples, Origin.IMPORTED, len(samples), self.profile, replaced
            ):
                raise_event(work, concern, None, None, subject_id)
            action = "replaced by import" if replacing else "imported"
            work.audit(self.actor.name, action, subject_id, _counted(len(specimens)))
        return ImportState.REPLACED if replacing else ImportState.IMPORTED


def _agreeing(specimens: list[_Specimen], left_out: list[LeftOut]) -> list[_Specimen]:
    """Returns those that are by one hand and share no print, and adds the rest to `left_out`."""
    printed = with_print([specimen.ink for specimen in specimens])
    left_out += [LeftOut(file=specimens[place].name, reason=_PRINTED) for place in printed]
    kept = [specimen for place, specimen in enumerate(specimens) if place not in printed]
    kept, strangers = split_by_writer(kept, [specimen.ink for specimen in kept])
    left_out += [LeftOut(file=each.name, reason=Reason.INCONSISTENT) for each in strangers]
    return kept


def _replacement(subject_id: str, specimens: list[_Specimen]) -> Replacement:
    """Returns the request to replace references. What is approved is these very signatures."""
    digest = hashlib.sha256(b"".join(each.ink.to_bytes() for each in specimens)).hexdigest()
    terms = {"station": None, "site": None, "digest": digest, "samples": len(specimens)}
    return Replacement(subject=subject_id, **terms)


def unassigned_files(archive: Archive) -> list[Imported]:
    """Returns the report's entry for files that are nobody's, if there are any."""
    entry = Imported(subject=None, result=ImportState.LEFT_OUT, left_out=archive.left_out)
    return [entry] if archive.left_out else []


def _has_same_references(work: Work, subject: Subject, specimens: list[_Specimen]) -> bool:
    """Whether these were imported already. A repeat would lift locks and lapse reviews."""
    imported = [each for each in references_of(work, subject.id) if each.origin is Origin.IMPORTED]
    present = {ink.to_bytes() for ink in inks(work, subject, imported)}
    return present == {each.ink.to_bytes() for each in specimens}


def _objection(found: Inspection, kept: list[_Specimen], most: int) -> str | None:
    """Returns why a specimen is left out, or None if it can be used."""
    if found.fault:
        return f"{found.fault.reason}: {found.fault}"
    if found.defect or not found.ink:
        return found.defect
    if len(kept) == most:
        return FULL if most == MAX_REFERENCES else f"only {most} of a subject's are tried at once"
    return Reason.DUPLICATE if is_duplicate(found.ink, [each.ink for each in kept]) else None
