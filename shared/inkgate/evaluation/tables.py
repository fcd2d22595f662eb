"""Figures laid out for people. The terminal and the report show the same tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from inkgate.evaluation.summary import JUDGED, Interval, Summary, WriterRates
from inkgate.evaluation.trials import Kind, Signer
from inkgate.signature.profile import Profile, Tier
from inkgate.vocabulary import Risk

SIGNERS = {Signer.GENUINE: "Genuine", Signer.SKILLED: "Forgers", Signer.RANDOM: "Others"}
WORST_WRITERS = 10
MISSING = "n/a"


@dataclass(frozen=True)
class Rate:
    """A cell that stays a number in JSON, with the figure that a paper prints for it, if any."""

    ours: float | None
    paper: float | None = None

    @classmethod
    def beside(cls, ours: float | None, printed_percent: float) -> Self:
        return cls(ours, round(printed_percent / 100, 4))

    def __str__(self) -> str:
        return percent(self.ours) + (f" ({percent(self.paper)})" if self.paper else "")


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""


def percent(share: float | None) -> str:
    """Formats a share. Small ones get a second decimal, since 0.1% is a limit that matters."""
    if share is None:
        return MISSING
    decimals = 0 if share in (0, 1) else 2 if share < 0.01 else 1
    return f"{share:.{decimals}%}"


def number(figure: float | None, decimals: int = 2) -> str:
    return MISSING if figure is None else f"{figure:.{decimals}f}"


def interval(ends: Interval) -> str:
    return " to ".join(map(percent, ends)) if ends else MISSING


def protocol_line(summary: Summary) -> str:
    choice = "first in order" if summary.seed is None else f"drawn with seed {summary.seed}"
    return (
        f"Matcher: {summary.matcher}. Writers: {summary.writers}, "
        f"{summary.writers_with_forgeries} with forgeries. References: {summary.references}, "
        f"{choice}. Genuine probes: {summary.probes[Signer.GENUINE]:,}."
    )


def headline(summary: Summary) -> str:
    skilled, random = percent(summary.skilled_eer), percent(summary.random_eer)
    return f"With one threshold: skilled-forgery EER {skilled}, random-forgery EER {random}."


def summary_tables(summary: Summary) -> list[Table]:
    return [make(summary) for make in (visit_table, _eer_table, _policy_table, _failure_table)]


def visit_table(summary: Summary) -> Table:
    kinds = [
        (Risk.MINIMAL, "new", summary.minimal_risk),
        *((Risk.LOW, kind, getattr(summary, kind)) for kind in Kind),
        *((Risk.HIGH, kind, rates) for kind, rates in summary.high_risk.items()),
        *((risk, "new, unattended", rates) for risk, rates in summary.unattended.items()),
    ]
    shares = {
        "Genuine accepted": "genuine_accepted",
        "Genuine rejected": "genuine_rejected",
        "Forgers accepted": "skilled_accepted",
        "Before a lock": "skilled_accepted_before_lock",
        "Others accepted": "others_accepted",
    }
    rows = [
        [risk, kind.replace("_", " "), *cells, number(rates.signatures_per_visit)]
        for risk, kind, rates in kinds
        for cells in [[percent(getattr(rates, name)) for name in shares.values()]]
    ]
    note = (
        "Looks are the signatures that a genuine visit takes. Each writer counts once. Returning "
        "customers, and migrated ones, who began with one specimen, spent half of their later "
        "signatures on earlier visits. Additions are the referred ones that operators confirmed."
    )
    return Table("Whole visits", ["Risk", "Customer", *shares, "Looks"], rows, note)


def _eer_table(summary: Summary) -> Table:
    def row(who: Signer) -> list[str]:
        one, ends, each = (
            getattr(summary, f"{who}_eer{kind}") for kind in ("", "_interval", "_per_writer")
        )
        probes = f"{summary.probes[who]:,}"
        return [SIGNERS[who], probes, percent(one), interval(ends), percent(each)]

    return Table(
        "Equal error rate",
        ["Against", "Probes", "One threshold", "95% interval", "Per writer (optimistic)"],
        [row(Signer.SKILLED), row(Signer.RANDOM)],
        "Forgers have practised the signature; others sign their own names. "
        "Per writer picks each threshold after seeing the test scores, which no deployment can.",
    )


def _policy_table(summary: Summary) -> Table:
    return Table(
        "New customers' outcomes at first look, then over the whole visit",
        ["Risk", "Who", "Accepted", "Referred", "Rejected", "Errors, 95%"],
        [
            [
                rates.risk,
                SIGNERS[rates.signer],
                *(
                    f"{percent(rates.first_look[each])} → {percent(rates.whole_visit[each])}"
                    for each in JUDGED
                ),
                interval(rates.error_interval),
            ]
            for rates in summary.policies
        ],
        "Of the captures that pass the gate. An error is a genuine signer rejected or anyone else "
        "accepted. An interval of 0% to 0% means that none was seen, not that none can happen.",
    )


def _failure_table(summary: Summary) -> Table:
    reasons = ", ".join(f"{count} {why}" for why, count in summary.recapture_reasons.items())
    return Table(
        "Before matching",
        ["Measure", "Figure", "Meaning"],
        [
            ["Failure to acquire", percent(summary.failure_to_acquire), "genuine probes refused"],
            ["Failure to enrol", percent(summary.failure_to_enrol), "too few usable references"],
            ["Invalid files", str(summary.invalid_files), "counted, with the lowest score"],
        ],
        reasons and f"Refused: {reasons}.",
    )


def profile_table(profile: Profile, before: Profile) -> Table:
    """Returns each threshold of a new profile, beside the one that it replaces."""

    def thresholds(tier: Tier, risk: Risk) -> list[str]:
        policy = tier.policy(risk)
        single = policy.for_one_look, policy.reject, tier.learn_from
        return [", ".join(map(number, policy.accept)), *map(number, single)]

    def changes(tier: Tier, risk: Risk) -> Iterator[str]:
        old = thresholds(before.tier(tier.references), risk)
        for was, now in zip(old, thresholds(tier, risk), strict=True):
            yield now if was == now else f"{was} → {now}"

    return Table(
        "Thresholds for each look, before → after",
        ["References", "Risk", "Accepted from", "Unattended", "Rejected below", "Learned from"],
        [
            [f"{tier.references}+", risk, *changes(tier, risk)]
            for tier in profile.tiers
            for risk in Risk
        ],
        f"The slant limit was {before.slant_limit:.1f}, and is {profile.slant_limit:.1f}.",
    )


def worst_writers_table(writers: Sequence[WriterRates]) -> Table:
    worst = sorted(writers, key=lambda w: (w.skilled_eer or 0, w.random_eer or 0), reverse=True)
    rows = [
        [w.writer, percent(w.skilled_eer), percent(w.random_eer), *measures]
        for w in worst[:WORST_WRITERS]
        for measures in [(number(w.slant, 1), number(w.variability, 3))]
    ]
    columns = ["Writer", "Skilled EER", "Random EER", "Slant", "Variability"]
    return Table("The worst writers", columns, rows, "Each at that writer's own best threshold.")
