"""The report as tables of words and figures, for the page and the terminal alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from inkgate.operations.reports.report import Answers, Report


@dataclass(frozen=True)
class Section:
    title: str
    columns: list[str]
    rows: Sequence[Sequence[str]]
    note: str


def about(report: Report) -> str:
    """Says in a sentence what the report covers."""
    parts = [
        f"from {report.since:%Y-%m-%d}" if report.since else None,
        f"before {report.until:%Y-%m-%d}" if report.until else None,
        report.site and f"at the site {report.site}",
        report.station and f"at the station {report.station}",
    ]
    shadow = f", of which {report.in_shadow:,} were in shadow" if report.in_shadow else ""
    return " ".join(filter(None, [f"{report.outcomes.visits:,} visits", *parts])) + f"{shadow}."


def sections(report: Report) -> list[Section]:
    found = [_outcomes(report), _referrals(report), _reviews(report), _disputes(report)]
    return [*_changes(report), *found, _thresholds(report), _drift(report)]


def _outcomes(report: Report) -> Section:
    return Section(
        "Outcomes, by number of references",
        ["References", "Visits", *map(str.capitalize, report.outcomes.counts)],
        [
            [
                "All" if each.references is None else str(each.references),
                f"{each.visits:,}",
                *(f"{count:,} · {count / each.visits:.1%}" for count in each.counts.values()),
            ]
            for each in [*report.by_references, report.outcomes]
            if each.visits
        ],
        "As each visit ended, before any review. One in shadow counts as it would have ended.",
    )


def _referrals(report: Report) -> Section:
    return Section(
        "Why visits were referred",
        ["Cause", "Visits", "Of all"],
        [
            [cause.replace("_", " "), f"{count:,}", f"{count / report.outcomes.visits:.1%}"]
            for cause, count in report.referrals.items()
        ],
        "Only borderline and few references depend on the thresholds.",
    )


def _reviews(report: Report) -> Section:
    def band(each: Answers) -> str:
        return (
            "No score decided"
            if each.score_from is None
            else f"{each.score_from:g} to {each.score_below:g}"
        )

    answers = list(report.reviews[0].counts) if report.reviews else []
    return Section(
        "What reviewers answered, by score",
        ["Mean score", *map(str.capitalize, answers)],
        [
            [band(each), *(f"{each.counts.get(name, 0):,}" for name in answers)]
            for each in report.reviews
        ],
        "Where nearly all are confirmed, a lower threshold would spare reviews that find nothing.",
    )


def _disputes(report: Report) -> Section:
    return Section(
        "Accepted, then disputed",
        ["Transaction", "Day", "Station", "Risk", "Accepted by", "Mean score"],
        [
            [
                each.transaction or each.id,
                f"{each.at:%Y-%m-%d}",
                each.station,
                each.risk,
                each.reviewed_by or "its score",
                "" if each.mean_score is None else f"{each.mean_score:.2f}",
            ]
            for each in report.latest_disputed
        ],
        "The latest, up to a hundred. The record knows of a forgery only if someone disputes it.",
    )


def _thresholds(report: Report) -> Section:
    return Section(
        "What each threshold would cost",
        ["Accept from", "Referred", "Forgers passing"],
        [
            [f"{each.accept_from:g}", f"{each.referred:.1%}", f"{each.forgers_passing:.1%}"]
            for each in report.thresholds
        ],
        "If every visit were decided on its first signature. The share referred is counted in "
        f"these visits. That of practised forgers is the estimate of the profile {report.profile}, "
        f"from the writers that it was calibrated on.{_other_profile(report)}",
    )


def _other_profile(report: Report) -> str:
    if report.latest_profile in (None, report.profile):
        return ""
    return (
        f" The latest visit was decided by another, {report.latest_profile}: see INKGATE_PROFILE."
    )


def _drift(report: Report) -> Section:
    return Section(
        "First scores, by day",
        ["Day", "Visits", "Lowest tenth", "Median"],
        [
            [str(each.day), f"{each.visits:,}", f"{each.lowest_tenth:.3g}", f"{each.median:.3g}"]
            for each in report.drift
        ],
        "A fall can mean another scanner, pen or form, or references that have aged.",
    )


def _changes(report: Report) -> list[Section]:
    if (candidate := report.candidate) is None:
        return []
    changed = sum(each.visits for each in candidate.changes)
    return [
        Section(
            f"What the profile {candidate.profile} would have changed",
            ["Change", "Visits", "Of them refused or disputed"],
            [
                [
                    f"{each.was} to {each.would_be}",
                    f"{each.visits:,}",
                    f"{each.refused_or_disputed:,}",
                ]
                for each in candidate.changes
            ],
            f"{changed:,} of the {candidate.visits:,} visits that a score decided. One that would "
            "be unfinished would have been asked for a signature that it never gave.",
        )
    ]
