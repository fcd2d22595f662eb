from dataclasses import dataclass
from typing import Annotated

from fastapi import Form, Response

from inkgate.console.parameters import Filter
from inkgate.console.rendering import Flash, redirect
from inkgate.console.repeats import page_router
from inkgate.console.viewer import Posting, Viewing
from inkgate.operations.records import holds
from inkgate.operations.records.outcomes import OutcomeView, find_outcomes
from inkgate.operations.reviewing import attesting, presence, reviews
from inkgate.operations.reviewing.cases import Case, Shown, case_of, kept_capture
from inkgate.operations.subjects.status import subject_status
from inkgate.protocol.fields import Identifier
from inkgate.signature import align, ink_png, marked_png
from inkgate.vocabulary import Review

router = page_router()

Answer = Annotated[Review, Form()]
Note = Annotated[str, Form()]
OnScreen = Annotated[Identifier | None, Form()]

_RECENT_SHOWN = 6
_CONFIRMATIONS = {
    Review.CONFIRMED: "Confirmed as genuine.",
    Review.REFUSED: "Refused.",
    Review.IDENTIFIED: "Recorded that identity was checked another way.",
    Review.CLOSED: "The review is closed.",
}


@dataclass(frozen=True)
class Drawn:
    """One of the visit's signatures, with its pictures."""

    shown: Shown
    scanned_png: bytes | None
    aligned_png: bytes | None = None
    marked_png: bytes | None = None
    nearest: int | None = None


def _drawn(case: Case) -> tuple[list[bytes], list[Drawn]]:
    """Draws the references and the visit's signatures. Those that had a score are aligned."""
    references = [each.ink for each in case.references]
    scored = {
        each.capture.id: each.ink
        for each in case.signatures
        if each.ink and each.capture.score is not None
    }
    aligned = {}
    if references and scored:
        references, probes = align(references, list(scored.values()))
        aligned = dict(zip(scored, probes, strict=True))
    drawn = []
    for each in case.signatures:
        probe = aligned.get(each.capture.id)
        pictures = (ink_png(probe.ink), marked_png(probe), probe.nearest) if probe else ()
        drawn.append(Drawn(each, ink_png(each.ink) if each.ink else None, *pictures))
    return [ink_png(ink) for ink in references], drawn


@router.get("/captures/{decision_id}")
def capture_page(viewer: Viewing, decision_id: Identifier) -> Response:
    store, actor = viewer.store, viewer.actor
    case = case_of(store, actor, decision_id)
    capture, (reference_pngs, probes) = case.capture, _drawn(case)
    status, recent, held = None, [], []
    if subject := capture.subject:
        status, held = (
            subject_status(store, actor, subject),
            holds.list_holds(store, actor, subject),
        )
        shown = {each.capture.id for each in case.signatures}
        latest = find_outcomes(store, actor, _RECENT_SHOWN + len(shown), subject=subject)
        recent = [each for each in latest if each.id not in shown][:_RECENT_SHOWN]
    return viewer.page(
        "capture.html",
        **vars(case),
        reference_pngs=reference_pngs,
        probes=probes,
        remedies=[store.wording.advice[each] for each in dict.fromkeys(case.unusable)],
        status=status,
        recent=recent,
        holds=[each for each in held if each.subject or each.transaction == capture.transaction],
        advice=store.wording.advice.get(capture.concern or capture.reason or ""),
        colleagues=presence.colleagues(store, actor)[decision_id],
    )


@router.get("/captures/{decision_id}/presence")
def presence_part(viewer: Viewing, decision_id: Identifier, seen: Filter = "") -> Response:
    """Renders who else has this open, and whether the review has changed from that `seen`."""
    return viewer.page(
        "presence.html",
        capture=presence.attend(viewer.store, viewer.actor, decision_id),
        colleagues=presence.colleagues(viewer.store, viewer.actor)[decision_id],
        seen=seen,
    )


@router.get("/captures/{decision_id}/ink")
def capture_ink(viewer: Viewing, decision_id: Identifier) -> Response:
    _, ink = kept_capture(viewer.store, viewer.actor, decision_id)
    return Response(ink_png(ink), media_type="image/png") if ink else redirect("/static/no-ink.svg")


@router.post("/captures/{decision_id}/review")
def settle(
    viewer: Posting,
    decision_id: Identifier,
    answer: Answer,
    note: Note = "",
    add_reference: Annotated[bool, Form()] = False,
    signature: OnScreen = None,
) -> Response:
    capture = reviews.settle(
        viewer.store, viewer.actor, decision_id, answer, add_reference, note, signature=signature
    )
    return redirect("/reviews", Flash(text=_confirmation(capture, answer)))


@router.post("/captures/{decision_id}/correct")
def correct(
    viewer: Posting,
    decision_id: Identifier,
    answer: Answer,
    note: Note = "",
    signature: OnScreen = None,
) -> Response:
    capture = reviews.correct(
        viewer.store, viewer.actor, decision_id, answer, note, signature=signature
    )
    return redirect(f"/captures/{decision_id}", Flash(text=_confirmation(capture, answer)))


@router.post("/captures/{decision_id}/withdraw")
def withdraw(viewer: Posting, decision_id: Identifier, note: Note = "") -> Response:
    reviews.withdraw(viewer.store, viewer.actor, decision_id, note)
    return redirect(f"/captures/{decision_id}", Flash(text="That confirmation no longer stands."))


@router.post("/captures/{decision_id}/dispute")
def dispute(viewer: Posting, decision_id: Identifier) -> Response:
    removed = attesting.dispute(viewer.store, viewer.actor, decision_id).signatures
    told = f"The visit is disputed. References taken out: {removed}."
    return redirect(f"/captures/{decision_id}", Flash(text=told))


def _confirmation(capture: OutcomeView, answer: Review) -> str:
    return (
        "A second person must confirm this too." if capture.proposed_by else _CONFIRMATIONS[answer]
    )
