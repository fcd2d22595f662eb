"""Commands that answer reviews, and approve replacements."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from inkgate.cli import context
from inkgate.cli.capturing import SubjectId
from inkgate.cli.output import AsJson, report, report_rows
from inkgate.vocabulary import Review

if TYPE_CHECKING:
    from inkgate.operations.records.outcomes import OutcomeView

review = typer.Typer(name="review", help="Referred signatures.", no_args_is_help=True)
replacement = typer.Typer(
    name="replacement", help="New references that need a second person.", no_args_is_help=True
)

ReviewId = Annotated[str, typer.Argument(metavar="ID", help="As `inkgate review list` gives it.")]
Note = Annotated[str | None, typer.Option(help="Why. It stays in the review's history.")]
Reviewer = Annotated[str | None, typer.Option(help="Who decided.", show_default="your login")]


@review.command("list")
def list_reviews(
    proposed: Annotated[bool, typer.Option("--proposed", help="For a second person.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the waiting reviews, newest first."""
    from inkgate.operations.reviewing.review_views import ReviewView
    from inkgate.operations.reviewing.reviews import pending_reviews

    def rows() -> Iterator[dict[str, object]]:
        store, last = context.store(), ""
        while page := pending_reviews(store, context.actor(), last, 1000, proposed):
            yield from (ReviewView.of(each).model_dump() for each in page)
            last = page[-1].id

    report_rows(rows(), ["id", "at", "subject", "reason"], "No reviews wait.", as_json)


@review.command()
def show(review_id: ReviewId, as_json: AsJson = False) -> None:
    """Show a review and its history. With --json, its signatures and references too."""
    from inkgate.operations.records.grounds import grounds_of
    from inkgate.operations.reviewing.review_views import review_in_full

    found = review_in_full(context.store(), context.actor(), review_id)
    lines = [
        f"{found.subject} at {found.station}, {found.at:%Y-%m-%d %H:%M:%S}: "
        f"{found.review or found.outcome}" + (f" ({found.reason})" if found.reason else ""),
        found.advice,
        f"Captures in the visit: {len(found.signatures)}. References: {len(found.references)}.",
    ]
    lines += [f"{each.id}  {grounds_of(each) or each.outcome}" for each in found.signatures]
    if found.forged_share is not None:
        lines.append(
            f"{found.forged_share:.1%} of skilled forgeries score this high, "
            f"and {found.genuine_share:.1%} of genuine signatures this low."
        )
    lines += [
        f"{step.at:%Y-%m-%d %H:%M}  {step.reviewer} {step.kind}: {step.answer}. {step.note or ''}"
        for step in found.history
    ]
    report(found.model_dump(), "\n".join(filter(None, lines)), as_json)


@review.command()
def confirm(
    review_id: ReviewId,
    add_reference: Annotated[bool, typer.Option("--add-reference", help="Keep it as one.")] = False,
    signature: Annotated[
        str | None, typer.Option(metavar="ID", help="Which to keep.", show_default="the last")
    ] = None,
    note: Note = None,
    reviewer: Reviewer = None,
    as_json: AsJson = False,
) -> None:
    """Say that the signature is the subject's."""
    _report(_settle(review_id, Review.CONFIRMED, note, reviewer, add_reference, signature), as_json)


@review.command()
def refuse(
    review_id: ReviewId, note: Note = None, reviewer: Reviewer = None, as_json: AsJson = False
) -> None:
    """Say that the signature is someone else's."""
    _report(_settle(review_id, Review.REFUSED, note, reviewer), as_json)


@review.command()
def close(
    review_id: ReviewId,
    identified: Annotated[bool, typer.Option("--identified", help="Checked another way.")] = False,
    note: Note = None,
    reviewer: Reviewer = None,
    as_json: AsJson = False,
) -> None:
    """End a review, and judge no signature."""
    answer = Review.IDENTIFIED if identified else Review.CLOSED
    _report(_settle(review_id, answer, note, reviewer), as_json)


@review.command()
def correct(
    review_id: ReviewId,
    answer: Annotated[Review, typer.Argument(metavar="confirmed|refused|identified|closed")],
    note: Note = None,
    reviewer: Reviewer = None,
    as_json: AsJson = False,
) -> None:
    """Change another person's answer, or overturn a rejection. It needs a note."""
    from inkgate.operations.reviewing import reviews

    person = reviewer or context.user()
    _report(
        reviews.correct(context.store(), context.actor(), review_id, answer, note, person), as_json
    )


@review.command()
def withdraw(
    review_id: ReviewId, note: Note = None, reviewer: Reviewer = None, as_json: AsJson = False
) -> None:
    """End a confirmation that waits for a second person: your own, or a colleague's."""
    from inkgate.operations.reviewing import reviews

    person = reviewer or context.user()
    _report(reviews.withdraw(context.store(), context.actor(), review_id, note, person), as_json)


@replacement.command("list")
def list_replacements(as_json: AsJson = False) -> None:
    """List the replacements that have been asked for."""
    from inkgate.operations.enrolling.replacements import waiting_replacements

    rows = (each.model_dump() for each in waiting_replacements(context.store(), context.actor()))
    report_rows(rows, ["subject", "at", "asked_by", "station", "approved_by"], "None.", as_json)


@replacement.command()
def approve(subject: SubjectId, as_json: AsJson = False) -> None:
    """Approve someone else's request, so that it goes through when they make it again."""
    from inkgate.operations.enrolling import replacements

    approved = replacements.approve(context.store(), context.actor(), subject, context.user())
    report(approved.model_dump(), f"Approved. {approved.asked_by} can now ask again.", as_json)


@replacement.command()
def decline(subject: SubjectId, as_json: AsJson = False) -> None:
    """Decline a request."""
    from inkgate.operations.enrolling import replacements

    replacements.decline(context.store(), context.actor(), subject)
    report({"subject": subject, "declined": True}, "Declined.", as_json)


def _settle(
    review_id: str,
    answer: Review,
    note: str | None,
    reviewer: str | None,
    add: bool = False,
    signature: str | None = None,
) -> "OutcomeView":
    from inkgate.operations.reviewing.reviews import settle

    person = reviewer or context.user()
    return settle(context.store(), context.actor(), review_id, answer, add, note, person, signature)


def _report(capture: "OutcomeView", as_json: bool) -> None:
    from inkgate.operations.reviewing.review_views import ReviewView

    text = f"The review is {capture.review}, and the outcome {capture.final_outcome}."
    if capture.review is None:
        text = f"The outcome is {capture.final_outcome}."
    if capture.proposed_by:
        text = "Noted. A second person must confirm it too."
    report(ReviewView.of(capture).model_dump(), text, as_json)
