"""The error rates in docs/accuracy.md: `inkgate evaluate`'s, over several corpora and pooled.

python benchmarks/accuracy.py corpora/cedar corpora/dutch corpora/utsig corpora/ssbi
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import typer

from inkgate.evaluation.corpus import read_corpus
from inkgate.evaluation.halves import Half
from inkgate.evaluation.summary import JUDGED, Summary, summarise, usable
from inkgate.evaluation.tables import percent
from inkgate.evaluation.trials import Protocol, Run, Signer, run_trials
from inkgate.rules.looks import MAX_LOOKS, Policy
from inkgate.rules.tries import play_visit
from inkgate.signature.profile import default_profile
from inkgate.vocabulary import DEFAULT_REFERENCES, MatcherName, Outcome, Risk

TRIES = 3  # before a subject is locked


def main(
    folders: list[Path],
    references: int = DEFAULT_REFERENCES,
    writers: Half = Half.HELD_OUT,
    matcher: MatcherName = MatcherName.STROKES,
) -> None:
    profile = default_profile(matcher)
    protocol = Protocol(matcher, profile.slant_limit, references)
    runs = [run_trials(read_corpus(folder, writers), protocol) for folder in folders]
    everyone = [writer for run in runs for writer in run.writers]
    runs.append(Run(replace(runs[0].corpus, name="pooled"), protocol, everyone))
    for run in runs:
        print(*report(summarise(run, profile)), sep="\n")
        for risk in Risk:
            chance = percent(chance_before_lock(run, profile.policies[risk]))
            print(f"  {risk} risk, a forger accepted within {TRIES} tries: {chance}")


def report(summary: Summary) -> Iterator[str]:
    yield f"{summary.corpus}: {summary.writers} writers, probes {list(summary.probes.values())}"
    yield f"  skilled EER {percent(summary.skilled_eer)} {_span(summary.skilled_eer_interval)}"
    yield f"  skilled EER per writer {percent(summary.skilled_eer_per_writer)}"
    yield f"  random EER {percent(summary.random_eer)}"
    for rates in summary.policies:
        first, second = (
            " / ".join(f"{100 * look[outcome]:.2f}" for outcome in JUDGED)
            for look in (rates.first_look, rates.second_look)
        )
        yield (
            f"  {rates.risk} risk, {rates.signer} accepted / referred / rejected: {first}, "
            f"with the second look {second}, error {_span(rates.error_interval)}"
        )


def chance_before_lock(run: Run, policy: Policy) -> float | None:
    """A forger starts at any of a writer's forgeries and offers the following ones in turn."""
    successes = []
    for writer in run.tested:
        looks = [
            each.probe.look for each in usable(writer.trials[Signer.SKILLED]) if each.probe.look
        ]
        for start in range(len(looks)):
            offered = (looks[(start + step) % len(looks)] for step in range(MAX_LOOKS * TRIES))
            # A visit takes only the looks that it asks for, and the next goes on from there.
            outcomes = [play_visit(offered, policy).outcome for _ in range(TRIES)]
            successes.append(Outcome.ACCEPTED in outcomes)
    return sum(successes) / len(successes) if successes else None


def _span(interval: Sequence[float] | None) -> str:
    return f"({' to '.join(map(percent, interval))})" if interval else ""


if __name__ == "__main__":
    typer.run(main)
