"""Opening an enrolment, taking its samples, and what its end must tell the operators."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from statistics import fmean

from inkgate.errors import Refusal
from inkgate.rules.finding import Finding, invalid, recapture
from inkgate.rules.looks import Policy
from inkgate.vocabulary import MAX_REFERENCES, MIN_REFERENCES, Concern, Outcome, Reason

NO_ENROLMENT = invalid(
    Reason.NO_ENROLMENT, "no enrolment is open for this subject at this station, or it has expired"
)


@dataclass(frozen=True)
class Enrolment:
    station: str
    need: int
    opened_at: datetime
    expires_at: datetime
    have: int = 0
    slant_prompted: bool = False

    def is_open(self, now: datetime) -> bool:
        return now < self.expires_at

    def takes(self, station: str, received_at: datetime, now: datetime) -> bool:
        """Whether a sample is this enrolment's. An earlier one may be another person's."""
        return station == self.station and received_at >= self.opened_at and self.is_open(now)


def begin(
    present: Enrolment | None, station: str, need: int, now: datetime, life: timedelta
) -> Enrolment:
    """Opens an enrolment. It replaces one at the same station, which whoever asks can see."""
    if not MIN_REFERENCES <= need <= MAX_REFERENCES:
        raise Refusal(
            f"An enrolment takes {MIN_REFERENCES} to {MAX_REFERENCES} samples, not {need}.",
            "bad_sample_count",
        )
    if present and present.is_open(now) and present.station != station:
        raise Refusal(
            "This subject is being enrolled at another station. Cancel that enrolment, or wait "
            f"until it expires at {present.expires_at:%H:%M} UTC.",
            "enrolment_open",
        )
    return Enrolment(station, need, now, now + life)


def restored(enrolment: Enrolment, now: datetime) -> Enrolment:
    """Returns a backup's enrolment, which keeps its samples and takes only those sent from now on.

    One that is still queued may be for an enrolment that was opened after the backup.
    """
    return replace(enrolment, opened_at=now)


def check_replacing(subject: str, enrolled: bool, asked: bool) -> None:
    if enrolled and not asked:
        raise Refusal(
            f"{subject} is enrolled already. To enrol again, add --replace (in the API, replace).",
            "already_enrolled",
        )


def prompts_for_slant(enrolment: Enrolment | None) -> bool:
    """Whether to ask for a finer pen: once only, since some people's slant is high with any."""
    return not (enrolment and enrolment.slant_prompted)


def ask_again(enrolment: Enrolment, reason: Reason) -> Finding:
    return recapture(reason, enrolment.have, enrolment.need)


def is_last(enrolment: Enrolment) -> bool:
    """Whether the next sample completes the set. Only then can a stranger's be picked out."""
    return enrolment.have + 1 >= enrolment.need


def take_sample(enrolment: Enrolment, dropped: int = 0, printed: bool = False) -> Finding:
    """Returns a sample's finding. `dropped` samples are unlike the rest, or share print."""
    have, need = enrolment.have + 1 - dropped, enrolment.need
    if dropped:
        return recapture(Reason.OBSCURED if printed else Reason.INCONSISTENT, have, need)
    return Finding(Outcome.SAMPLE_TAKEN if have < need else Outcome.ENROLLED, have=have, need=need)


def is_low_assurance(high_slants: Sequence[bool], need: int) -> bool:
    return len(high_slants) < need or any(high_slants)


def concerns(
    low_assurance: bool, scores_by_old_template: Sequence[float], policy: Policy
) -> tuple[Concern, ...]:
    """Returns the alerts that new references raise.

    The signature has changed if the old template put it nearer to rejection than to acceptance.
    """
    changed = scores_by_old_template and fmean(scores_by_old_template) < policy.middle
    raised = {Concern.LOW_ASSURANCE: low_assurance, Concern.SIGNATURE_CHANGED: changed}
    return tuple(concern for concern, applies in raised.items() if applies)
