"""Keeping a subject's references in line with what the rules want from each visit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from sqlalchemy import select

from inkgate.rules import learning, references
from inkgate.rules.visits import Visit
from inkgate.signature import Ink, Profile, compare, distances_to_nearest
from inkgate.store.subjects import references_of
from inkgate.store.tables import Decision, KeptInk, Signature, StoredVisit, Subject
from inkgate.store.visits import insert_visit, load_visit, lock_visit_of, update_visit
from inkgate.store.work import Store, Work
from inkgate.templates.ahead import ahead
from inkgate.templates.building import inks, load_model
from inkgate.templates.references import add_sample, change_references, remove_references
from inkgate.vocabulary import MAX_REFERENCES, Origin, Review, Risk

_AUDITED_AS = {
    Origin.CONFIRMED: "added a reference",
    Origin.VOUCHED: "learned a vouched signature",
    Origin.LEARNED: "learned an undisputed signature",
}


@dataclass(frozen=True)
class _Reference:
    ink: Ink
    origin: Origin
    decision_id: str | None
    id: int | None = None  # none until it is stored


class _Revision(NamedTuple):
    retired: list[int]  # by id
    added: list[_Reference]


def add_visit(work: Work, subject: Subject | None, visit: Visit, site: str) -> None:
    insert_visit(work, visit, site, _awaited(references_from(work, subject, visit)))


def save_visit(
    work: Work, subject: Subject | None, before: Visit, visit: Visit, by: str
) -> Sequence[Signature]:
    """Saves a change to a visit, and returns the references that it took out.

    Those go at once. New ones take the engine's time, so they are left to `learn`.
    """
    wanted = references_from(work, subject, visit)
    changed = wanted != references_from(work, subject, before)
    update_visit(work, visit, **({"to_learn": _awaited(wanted)} if changed else {}))
    # An earlier version may have learned what today's rules would not.
    if subject is None or not (changed or visit.disputed or visit.review is Review.REFUSED):
        return []
    unwanted = [each for each in _given_by(work, visit) if each.decision_id not in wanted]
    remove_references(work, subject, unwanted, by)
    return unwanted


def references_from(work: Work, subject: Subject | None, visit: Visit) -> dict[str, Origin]:
    """Returns what the rules want of a visit. One from before the enrolment gives nothing."""
    if subject is None or subject.enrolled_at is None or visit.began_at < subject.enrolled_at:
        return {}
    return learning.references_from(visit, work.store.settings.four_eyes)


def learn(store: Store, profile: Profile, visit_id: str, by: str) -> None:
    """Makes references of the visit's signatures that wait for it, if the template takes them."""
    with store.read() as work:
        visit = load_visit(work, visit_id)
        wanted = references_from(work, work.find_subject(visit.subject or ""), visit)
    revised = ahead(store, visit.subject or "", partial(_revised, profile, wanted))
    with store.write() as work:
        visit, subject = lock_visit_of(work, work.sql.get_one(Decision, visit.decision_id))
        row = work.sql.get_one(StoredVisit, visit_id)
        # Whoever changed the visit meanwhile has also said what is now to be learned.
        if row.to_learn and references_from(work, subject, visit) == wanted:
            row.to_learn = None
            if subject and wanted:
                _save(work, subject, revised(work, subject), row, by)


def _given_by(work: Work, visit: Visit) -> list[Signature]:
    """Returns the present references that came from a visit."""
    present = references_of(work, visit.subject or "")
    ids = [each.decision_id for each in present]
    own = select(Decision.id).where(Decision.id.in_(ids), Decision.visit_id == visit.id)
    from_it = set(work.sql.scalars(own))
    return [each for each in present if each.decision_id in from_it]


def _awaited(wanted: dict[str, Origin]) -> Origin | None:
    """Returns the origin that the visit waits under. A `learned` signature is always alone."""
    return next(iter(wanted.values()), None)


def _revised(
    profile: Profile, wanted: Mapping[str, Origin], work: Work, subject: Subject
) -> _Revision:
    """Works out which references go and which come, if the wanted signatures are learned."""
    rows = references_of(work, subject.id)
    present = [
        _Reference(ink, row.origin, row.decision_id, row.id)
        for row, ink in zip(rows, inks(work, subject, rows), strict=True)
    ]
    for decision_id, origin in wanted.items():
        same = next((each for each in present if each.decision_id == decision_id), None)
        if same and same.origin is not origin:
            present = [each for each in present if each is not same]
            present.append(_Reference(same.ink, origin, decision_id))
        elif not same and (kept := work.sql.get(KeptInk, decision_id)):
            ink = Ink.from_bytes(work.key(subject).open(kept.sealed_ink))
            if _is_taken(work, subject, profile, rows, ink, origin):
                present = _with_room_made([*present, _Reference(ink, origin, decision_id)])
    staying = {each.id for each in present}
    retired = [row.id for row in rows if row.id not in staying]
    return _Revision(retired, [each for each in present if each.id is None])


def _is_taken(
    work: Work, subject: Subject, profile: Profile, rows: list[Signature], ink: Ink, origin: Origin
) -> bool:
    """Whether it fits today's references: one that helped it may have been disputed since."""
    if not references.has_room([each.origin for each in rows]):
        return False
    if origin is Origin.CONFIRMED:
        return True
    if origin is Origin.LEARNED:
        stale = learning.wants_refreshing(len(rows), max(each.at for each in rows), work.now)
        if work.store.settings.learning_wait is None or not stale:
            return False
    found = compare(profile.matcher, load_model(work, subject, profile.matcher), ink)
    tier = profile.tier(found.weight, found.allowance)
    bar = tier.learn_from if origin is Origin.LEARNED else tier.policies[Risk.LOW].reject
    return found.score >= bar and not found.replay


def _with_room_made(newest_last: list[_Reference]) -> list[_Reference]:
    if len(newest_last) <= MAX_REFERENCES:
        return newest_last
    to_nearest = distances_to_nearest([each.ink for each in newest_last])
    gone = references.displaced([each.origin for each in newest_last[:-1]], to_nearest)
    return newest_last[:gone] + newest_last[gone + 1 :]


def _save(work: Work, subject: Subject, revision: _Revision, visit: StoredVisit, by: str) -> None:
    retired = [work.sql.get_one(Signature, each) for each in revision.retired]
    for reference in retired:
        if all(reference.decision_id != each.decision_id for each in revision.added):
            work.audit(by, "displaced a reference", subject.id, str(reference.id), visit)
    added = []
    for each in revision.added:
        sample = add_sample(work, subject, each.ink.to_bytes())
        sample.decision_id = each.decision_id
        added.append((sample, each.origin))
        work.audit(by, _AUDITED_AS[each.origin], subject.id, each.decision_id, visit)
    if added:
        change_references(work, subject, retired, added)
