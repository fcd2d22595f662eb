"""Saying afterwards who signed at a visit: vouching for it, or disputing it."""

from dataclasses import replace

from pydantic import BaseModel

from inkgate.errors import Refusal
from inkgate.operations.actor import Actor
from inkgate.operations.records.outcomes import visible_decision
from inkgate.rules import learning
from inkgate.rules.replays import FingerprintKind
from inkgate.rules.visits import Visit
from inkgate.signature import is_copy_of
from inkgate.store.decisions import captures_of_visit
from inkgate.store.revocations import Revoked, note_revocation
from inkgate.store.subjects import references_of
from inkgate.store.tables import Decision, Fingerprint, KeptInk, Signature, Subject
from inkgate.store.visits import lock_visit_of
from inkgate.store.work import Store, Work
from inkgate.templates.building import inks
from inkgate.templates.fingerprints import fingerprints_where, keep_longer
from inkgate.templates.learning import references_from, save_visit
from inkgate.templates.references import remove_references
from inkgate.vocabulary import Attestation, Origin, Purpose


class Attested(BaseModel):
    attestation: Attestation
    captures: list[str]  # those that it now stands for
    signatures: int  # to be learned, or taken out of the references, by this request


def vouch(store: Store, actor: Actor, decision_id: str) -> Attested:
    """Records that the customer was checked another way, so their visit is learned at once.

    It changes no outcome, review or lock.
    """
    with store.write() as work:
        capture = _verification(work, actor, decision_id)
        before, subject = lock_visit_of(work, capture)
        visit = learning.vouch(before, capture.id)
        if visit != before:
            work.audit(actor.name, "vouched for a visit", capture.subject, capture.id, capture)
            save_visit(work, subject, before, visit, actor.name)
        new = _wanted(work, subject, visit) - _wanted(work, subject, before)
        ids = [each.id for each in visit.judged_with(capture.id)]
        return Attested(attestation=Attestation.VOUCHED, captures=ids, signatures=len(new))


def dispute(store: Store, actor: Actor, decision_id: str) -> Attested:
    """Takes out what was learned from this visit, for good, and keeps its evidence."""
    with store.write() as work:
        capture = _verification(work, actor, decision_id)
        return dispute_within(work, actor, capture, noted=False)


def dispute_within(work: Work, actor: Actor, capture: Decision, noted: bool) -> Attested:
    """Disputes a visit in the caller's transaction. If `noted`, the journal has it already."""
    visit, subject = lock_visit_of(work, capture)
    ids = [each.id for each in captures_of_visit(work, capture)]
    if not visit.disputed:
        work.audit(actor.name, "disputed a visit", capture.subject, capture.id, capture)
        if not noted:
            note_revocation(work, Revoked.VISIT, visit.id)
    removed = save_visit(work, subject, visit, replace(visit, disputed=True), actor.name)
    if subject:
        # So that no copy of it is ever accepted, or added as a specimen.
        keep_longer(work, subject, ids, FingerprintKind.REFERENCE)
        copies = _added_copies(work, subject, ids)
        remove_references(work, subject, copies, actor.name)
        removed = [*removed, *copies]
    return Attested(attestation=Attestation.DISPUTED, captures=ids, signatures=len(removed))


def _added_copies(work: Work, subject: Subject, ids: list[str]) -> list[Signature]:
    """Returns the added specimens that copy those captures: a cheque can be imported too."""
    added = [each for each in references_of(work, subject.id) if each.origin is Origin.ADDED]
    if not added or not work.can_open(subject):
        return []
    marks = fingerprints_where(work, subject, Fingerprint.decision_id.in_(ids))
    pairs = zip(added, inks(work, subject, added), strict=True)
    return [row for row, ink in pairs if is_copy_of(ink, marks)]


def _verification(work: Work, actor: Actor, decision_id: str) -> Decision:
    capture = visible_decision(work, actor, decision_id)
    if capture.purpose is not Purpose.VERIFY:
        raise Refusal("This capture is not a verification.", "not_a_visit")
    return capture


def _wanted(work: Work, subject: Subject | None, visit: Visit) -> set[tuple[str, str]]:
    """Returns the references that the rules want of a visit, where their ink is still kept."""
    wanted = references_from(work, subject, visit).items()
    return {(id_, origin) for id_, origin in wanted if work.sql.get(KeptInk, id_)}
