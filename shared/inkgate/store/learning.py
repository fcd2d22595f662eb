"""Making references of a visit's signatures, and taking them back."""

from collections.abc import Sequence
from dataclasses import dataclass

from inkgate.rules import references
from inkgate.signature import Ink, Template, build_template, distances_to_nearest
from inkgate.store.decisions import captures_of_visit
from inkgate.store.references import add_sample, change_references
from inkgate.store.subjects import references_of
from inkgate.store.tables import Decision, KeptInk, Signature, Subject
from inkgate.store.templates import inks
from inkgate.store.work import Work
from inkgate.vocabulary import MAX_REFERENCES, Concern, Origin, Outcome

_AUDITED_AS = {
    Origin.CONFIRMED: "added a reference",
    Origin.VOUCHED: "learned a vouched signature",
    Origin.LEARNED: "learned an undisputed signature",
}


@dataclass(frozen=True)
class Revision:
    """A template with one more signature. It holds only for the edition that it was made from."""

    ink: Ink
    origin: Origin
    retired: int | None  # the index of the reference that makes room
    template: Template


@dataclass(frozen=True)
class Lesson:
    """All that a revision is made from, so that the long work needs no transaction."""

    ink: Ink
    origin: Origin
    present: Sequence[Ink]
    origins: Sequence[Origin]
    same: int | None  # the index of this very signature, if it was learned without a witness

    def revision(self) -> Revision:
        retired = self.same
        signed, origins = [*self.present, self.ink], [*self.origins, self.origin]
        if retired is None and len(self.present) >= MAX_REFERENCES:
            retired = references.displaced(self.origins, distances_to_nearest(signed))
        if retired is not None:
            del signed[retired], origins[retired]
        return Revision(self.ink, self.origin, retired, build_template(signed, origins))


def load_lesson(work: Work, subject: Subject, capture: Decision, origin: Origin) -> Lesson | None:
    """None if its ink has gone, it was for other references, it is one, or there is no room."""
    kept, present = work.sql.get(KeptInk, capture.id), references_of(work, subject.id)
    origins = [each.origin for each in present]
    same = next((n for n, each in enumerate(present) if each.decision_id == capture.id), None)
    if (
        kept is None
        or subject.enrolled_at is None
        or capture.at < subject.enrolled_at
        or (same is not None and origins[same] is not Origin.LEARNED)
        or not references.has_room(origins)
    ):
        return None
    ink = Ink.from_bytes(work.key(subject).open(kept.sealed_ink))
    return Lesson(ink, origin, inks(work, subject, present), origins, same)


def learn(work: Work, subject: Subject, capture: Decision, revision: Revision, by: str) -> None:
    present = references_of(work, subject.id)
    retired = [] if revision.retired is None else [present[revision.retired]]
    for reference in retired:
        if reference.decision_id != capture.id:
            work.audit(by, "displaced a reference", subject.id, str(reference.id), capture)
    added = add_sample(work, subject, revision.ink.to_bytes())
    added.decision_id, capture.candidate = capture.id, None
    change_references(work, subject, retired, [added], revision.origin, revision.template)
    work.audit(by, _AUDITED_AS[revision.origin], subject.id, capture.id, capture)


def unlearn(work: Work, subject: Subject, captures: Sequence[Decision], by: str) -> int:
    """Returns how many references went. What was waiting to be learned no longer is."""
    for capture in captures:
        capture.candidate = None
    ids = {capture.id for capture in captures}
    taught = [each for each in references_of(work, subject.id) if each.decision_id in ids]
    remove_references(work, subject, taught, by)
    return len(taught)


def remove_references(work: Work, subject: Subject, removed: Sequence[Signature], by: str) -> None:
    for reference in removed:
        work.audit(by, "removed a reference", subject.id, str(reference.id))
    if removed:
        change_references(work, subject, retired=removed)


def whole_visit(work: Work, capture: Decision) -> Sequence[Decision]:
    if capture.visit_id is None:
        return [capture]
    return captures_of_visit(work, capture.subject, capture.visit_id)


def judged_with(work: Work, capture: Decision) -> list[Decision]:
    """It, and then its visit's looks from the last. One that joined a review may be anyone's."""
    if not _is_a_look(capture):
        return [capture]
    others = (each for each in reversed(whole_visit(work, capture)) if each is not capture)
    return [capture, *filter(_is_a_look, others)]


def can_be_learned(capture: Decision) -> bool:
    """Whoever signed, one that is partly hidden or is someone else's name would do harm."""
    if capture.score is None or capture.doubtful or capture.outcome is Outcome.INVALID:
        return False
    unlike = capture.reject_below is not None and capture.score < capture.reject_below
    return not unlike and (capture.concern is None or references.may_become_one(capture.concern))


def _is_a_look(capture: Decision) -> bool:
    by_its_score = capture.concern in (None, Concern.BORDERLINE, Concern.FEW_REFERENCES)
    return by_its_score and capture.score is not None and capture.outcome is not Outcome.INVALID
