"""Adding specimens, such as old cheques, to a subject who is enrolled already."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from inkgate.errors import Refusal
from inkgate.operations.actor import Actor
from inkgate.rules.references import admits_specimen, judges_specimens
from inkgate.rules.replays import FingerprintKind
from inkgate.signature import Ink, Profile, build_model, compare, fingerprint_of, with_print
from inkgate.store.subjects import existing_subject, references_of
from inkgate.store.tables import Fingerprint, Subject
from inkgate.store.work import Store, Work
from inkgate.templates.ahead import ahead
from inkgate.templates.building import inks
from inkgate.templates.fingerprints import fingerprints_where
from inkgate.templates.references import add_sample, change_references
from inkgate.vocabulary import MAX_REFERENCES, Origin, Reason

FULL = f"a template holds {MAX_REFERENCES} references"


@dataclass(frozen=True)
class Addition:
    references: int  # the subject's, afterwards
    objections: list[str | None]  # to each specimen, or None if it was added


def add_specimens(
    store: Store,
    actor: Actor,
    profile: Profile,
    subject_id: str,
    specimens: Sequence[Ink],
    dry_run: bool = False,
) -> Addition:
    """Adds the specimens that would be accepted, while there is room. A repeat adds nothing."""
    judged = ahead(store, subject_id, partial(_objections, profile, specimens))
    with store.write() as work:
        subject = existing_subject(work, subject_id)
        objections = judged(work, subject)
        added = [ink for ink, why in zip(specimens, objections, strict=True) if why is None]
        references = subject.references + len(added)
        if added and not dry_run:
            samples = [(add_sample(work, subject, ink.to_bytes()), Origin.ADDED) for ink in added]
            change_references(work, subject, added=samples)
            work.audit(actor.name, "added specimens", subject_id, f"{len(added)} references")
        return Addition(references, objections)


def _objections(
    profile: Profile, specimens: Sequence[Ink], work: Work, subject: Subject
) -> list[str | None]:
    """Returns for each specimen why it is left out, or None if it is to be added."""
    if not subject.template_id:
        raise Refusal(f"{subject.id} is not enrolled yet.", "not_enrolled")
    if subject.unfit:
        raise Refusal("The references are not signatures. Enrol again.", "unfit_template")
    rows = references_of(work, subject.id)
    judges = [each for each in rows if judges_specimens(each.origin)]
    model = build_model(
        profile.matcher, inks(work, subject, judges), [each.origin for each in judges]
    )
    present = inks(work, subject, rows)
    # A copy of one that was removed or disputed is left out too, or a repeat would bring it back.
    known = [
        *map(fingerprint_of, present),
        *fingerprints_where(work, subject, Fingerprint.kind == FingerprintKind.REFERENCE),
    ]
    objections: list[str | None] = []
    for ink in specimens:
        found = compare(profile.matcher, model, ink, known)
        if found.replay:
            objections.append(Reason.DUPLICATE)
        elif not admits_specimen(found.score, profile.policy(len(judges))):
            objections.append(Reason.INCONSISTENT)
        elif len(present) >= MAX_REFERENCES:
            objections.append(FULL)
        elif len(present) in with_print([*present, ink]):
            objections.append(Reason.OBSCURED)
        else:
            objections.append(None)
            present = [*present, ink]
    return objections
