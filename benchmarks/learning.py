"""Prints what a forger gains if forgeries are learned.

python benchmarks/learning.py corpora/cedar corpora/dutch corpora/utsig corpora/ssbi
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import typer

from inkgate.evaluation.corpus import read_corpus
from inkgate.evaluation.halves import Half
from inkgate.evaluation.histories import after_visits, with_reference
from inkgate.evaluation.trials import visits_from
from inkgate.rules.tries import play_visit
from inkgate.runtime.folders import inspect_path
from inkgate.runtime.process import tune_process
from inkgate.signature import Judge, PreparedScan, default_profile, prepare
from inkgate.signature.judging import Examination
from inkgate.vocabulary import DEFAULT_REFERENCES, MatcherName, Origin, Outcome

PROFILE = default_profile(MatcherName.STROKES)


@dataclass(frozen=True)
class Writer:
    forged: list[PreparedScan]
    enrolled: Judge


def main(folders: list[Path], writers: Half = Half.HELD_OUT) -> None:
    tune_process()
    everyone = []
    for files in (each for folder in folders for each in read_corpus(folder, writers).writers):
        genuine, forged = described(files.genuine[:DEFAULT_REFERENCES]), described(files.forged)
        if forged:
            enrolled = Judge(genuine, PROFILE.slant_limit)
            everyone.append(Writer(forged, enrolled))
    print(*learned_forgeries(everyone), sep="\n")


def described(files: Sequence[Path]) -> list[PreparedScan]:
    found = (prepare(inspect_path(file), PROFILE.matcher) for file in files)
    return [each for each in found if each.readings]


def learned_forgeries(writers: Sequence[Writer]) -> Iterator[str]:
    """Yields the forgers' chances with and without each writer's best forgery as a reference.

    So few qualify that it is put in by force. A patient forger then offers every other forgery,
    in visits a month apart, and the rest are the test.
    """
    chances = defaultdict[str, list[float]](list)
    for writer in writers:
        judge = writer.enrolled
        probes = [judge.examine(each) for each in writer.forged]
        scores = [probe.score or 0 for probe in probes]
        best = scores.index(max(scores))
        if scores[best] < PROFILE.policy().accept[-1]:
            continue
        others = [each for index, each in enumerate(writer.forged) if index != best]
        learned = with_reference(judge, writer.forged[best], Origin.LEARNED)
        plainly = with_reference(judge, writer.forged[best], Origin.CONFIRMED)
        patient = after_visits(learned, others[::2], PROFILE, additions=False)
        offered = [writer.forged[best], *others[::2]]
        unforced = after_visits(judge, offered, PROFILE, additions=False)
        for name, template, test in (
            ("none learned", judge, others),
            ("the best learned", learned, others),
            ("the best learned at full weight", plainly, others),
            ("series: before", judge, others[1::2]),
            ("series: by the rules", unforced, others[1::2]),
            ("series: after the best was learned by force", patient, others[1::2]),
        ):
            chances[name].append(accepted(template, test))
    for name, each in chances.items():
        yield f"{name}: {fmean(each):.1%} of forgers' visits accepted, over {len(each)} writers"


def accepted(judge: Judge, signatures: Sequence[PreparedScan]) -> float:
    """Returns the share of visits that pass. One begins at each signature, with no gate."""
    probes = [Examination(judge.examine(each).look) for each in signatures]
    policy = PROFILE.policy(judge.weight)
    outcomes = [play_visit(looks, policy)[0].outcome for looks in visits_from(probes)]
    return outcomes.count(Outcome.ACCEPTED) / len(outcomes)


if __name__ == "__main__":
    typer.run(main)
