"""Adding specimens, such as old cheques, to a subject who is enrolled already."""

from collections.abc import Sequence
from dataclasses import dataclass

from inkgate.errors import Refusal
from inkgate.operations.actor import Actor
from inkgate.operations.subjects import existing_subject
from inkgate.rules.enrolments import is_same_writer
from inkgate.rules.looks import Policy
from inkgate.signature import Ink, Profile, compare, with_print
from inkgate.store.computing import computed, restartable
from inkgate.store.references import add_references
from inkgate.store.subjects import references_of
from inkgate.store.templates import inks, load_model
from inkgate.store.work import Store
from inkgate.vocabulary import MAX_REFERENCES, MatcherName, Origin, Reason

FULL = f"a template holds {MAX_REFERENCES} references"


@dataclass(frozen=True)
class Addition:
    references: int  # the subject's, afterwards
    objections: list[str | None]  # to each specimen, or None if it was added


@restartable
def add_specimens(
    store: Store,
    actor: Actor,
    profile: Profile,
    subject_id: str,
    specimens: Sequence[Ink],
    dry_run: bool = False,
) -> Addition:
    """They only fill free places. Copies are left out, so a second run adds nothing."""
    with store.write() as work:
        subject = existing_subject(work, subject_id)
        if not subject.template_id:
            raise Refusal(f"{subject_id} is not enrolled yet.", "not_enrolled")
        model = load_model(work, subject, profile.matcher)
        if subject.unfit:
            raise Refusal("The references are not signatures. Enrol again.", "unfit_template")
        present = inks(work, subject, references_of(work, subject.id))
        policy = profile.policy(subject.references)
        objections = computed(_objections, profile.matcher, model, policy, present, specimens)
        added = [ink for ink, why in zip(specimens, objections, strict=True) if why is None]
        references = subject.references + len(added)
        if added and not dry_run:
            add_references(work, subject, added, Origin.ADDED)
            work.audit(actor.name, "added specimens", subject_id, f"{len(added)} references")
        return Addition(references, objections)


def _objections(
    matcher: MatcherName, model: bytes, policy: Policy, present: list[Ink], specimens: Sequence[Ink]
) -> list[str | None]:
    """Each is judged by the template as it was, so that one stranger cannot bring in the next."""
    objections: list[str | None] = []
    for ink in specimens:
        found = compare(matcher, model, ink)
        if found.replay:
            objections.append(Reason.DUPLICATE)
        elif found.is_part:
            objections.append(Reason.SEVERAL_SIGNATURES)
        elif not is_same_writer(found.score, policy):
            objections.append(Reason.INCONSISTENT)
        elif len(present) >= MAX_REFERENCES:
            objections.append(FULL)
        elif len(present) in with_print([*present, ink]):
            objections.append(Reason.OBSCURED)
        else:
            objections.append(None)
            present = [*present, ink]
    return objections
