"""What decided a capture, in words. Every page and command that explains one uses these."""

from inkgate.operations.records.outcomes import OutcomeView
from inkgate.vocabulary import Outcome, VisitResult


def grounds_of(capture: OutcomeView) -> str | None:
    """Says what decided a capture. None if it has no score, or no thresholds on record."""
    if capture.shadow_outcome:
        live = {"outcome": capture.shadow_outcome, "concern": capture.shadow_concern}
        grounds = grounds_of(capture.model_copy(update=live | {"shadow_outcome": None}))
        return f"In shadow, so this decided nothing. {grounds or ''}".strip()
    accept, reject, mean = capture.accept_from, capture.reject_below, capture.mean_score
    if capture.score is None or accept is None or reject is None:
        return None
    if mean is None:
        cause = (capture.concern or capture.reason or "").replace("_", " ")
        return (
            f"Its score did not count: it was {capture.outcome} as “{cause}”, whatever it scored."
        )
    looks = capture.look or 1
    measure = (
        f"The mean score of the visit's first {looks} signatures" if looks > 1 else "Its score"
    )
    limits = f"Accept from {accept:.3f}, reject below {reject:.3f}."
    return f"{measure} was {mean:.3f}. {limits} {_so(capture, mean >= accept, mean < reject)}"


def _so(capture: OutcomeView, above: bool, below: bool) -> str:
    if capture.outcome in (Outcome.ACCEPTED, Outcome.REJECTED):
        return f"So it was {capture.outcome}."
    cause = "So"
    if above:
        cause = "But one signature would be rejected alone, so"
    elif below:
        cause = "But part of a signature was hidden, so"
    if capture.outcome is Outcome.REFERRED:
        return f"{cause} it was referred."
    never_came = " The visit was abandoned." * (capture.visit_result is VisitResult.ABANDONED)
    return f"{cause} another signature was asked for.{never_came}"
