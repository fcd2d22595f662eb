"""Enrols each writer of a corpus and tries genuine signatures, forgeries and other writers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from random import Random
from typing import Self, TypeVar

import numpy as np

from inkgate.errors import Refusal
from inkgate.evaluation.corpus import Corpus, WriterFiles
from inkgate.evaluation.histories import after_visits
from inkgate.evaluation.parallel import Progress, in_parallel, quietly
from inkgate.rules.finding import invalid
from inkgate.rules.looks import MAX_LOOKS, Look
from inkgate.runtime.folders import inspect_path, printable
from inkgate.signature.judging import Examination, Judge, PreparedScan, prepare
from inkgate.signature.profile import Profile
from inkgate.vocabulary import (
    DEFAULT_REFERENCES,
    MIN_REFERENCES,
    InvalidCapture,
    MatcherName,
    Origin,
    Reason,
)

# Every writer meets the same panel of others' signatures, so time grows only with the corpus.
# With 20 writers this is enough tries to show a false-accept rate of one in a thousand.
PANEL_SIZE = 200
# A writer's other templates meet about this share of it, since strangers take longest to judge.
PART_OF_PANEL = 0.25

Item = TypeVar("Item")


class Signer(StrEnum):
    GENUINE = "genuine"
    SKILLED = "skilled"
    RANDOM = "random"  # another writer's own signature


class Kind(StrEnum):
    """A kind of customer. The three returning ones are tested on the same signatures."""

    NEW = "new"
    WITHOUT_LEARNING = "returning_without_learning"
    WITHOUT_ADDITIONS = "returning_without_additions"
    RETURNING = "returning"
    MIGRATED = "migrated"  # began with one specimen


@dataclass(frozen=True)
class Protocol:
    profile: Profile  # its thresholds decide what returning customers' templates learn
    references: int = DEFAULT_REFERENCES
    seed: int | None = None  # draws the references at random, and not the first in order
    every_tier: bool = False  # also enrols from fewer references, to set each tier's thresholds
    panel: int = PANEL_SIZE


@dataclass(frozen=True)
class Trial:
    probe: Examination
    slant: float | None = None
    quality: int | None = None
    looks: Sequence[Look] = ()  # of a visit that begins here: this and the signer's next ones


@dataclass(frozen=True)
class TemplateTrials:
    kind: Kind | None
    references: int
    weight: int
    allowance: float
    trials: Mapping[Signer, Sequence[Trial]]

    def tested_on(self, part: slice) -> Self:
        """Returns the same template with only some of its genuine probes."""
        genuine = as_visits(self.trials[Signer.GENUINE][part])
        return replace(self, trials={**self.trials, Signer.GENUINE: genuine})


@dataclass(frozen=True)
class WriterTrials:
    name: str
    templates: Sequence[TemplateTrials]  # the first is the one that was enrolled
    enrolled: bool  # False if a kiosk would have asked for more samples. It is scored all the same
    slant: float | None
    variability: float | None
    bad_files: Mapping[str, InvalidCapture]

    @property
    def trials(self) -> Mapping[Signer, Sequence[Trial]]:
        return self.templates[0].trials


@dataclass(frozen=True)
class Run:
    corpus: Corpus
    protocol: Protocol
    writers: Sequence[WriterTrials]

    @property
    def tested(self) -> list[WriterTrials]:
        return [writer for writer in self.writers if writer.trials[Signer.GENUINE]]

    @property
    def left_out(self) -> list[str]:
        """The writers with no genuine signature beyond their references."""
        return [writer.name for writer in self.writers if not writer.trials[Signer.GENUINE]]

    @property
    def bad_files(self) -> dict[str, InvalidCapture]:
        return {file: fault for each in self.writers for file, fault in each.bad_files.items()}

    def templates(self, kind: Kind | None) -> list[TemplateTrials]:
        return [each for writer in self.tested for each in writer.templates if each.kind is kind]

    def problems(self) -> Iterator[str]:
        """Names whatever in the corpus could not take part."""
        for path, fault in self.bad_files.items():
            yield f"{path} is invalid ({fault.reason}). {fault.detail}"
        for file in self.corpus.strays:
            yield f"{printable(file)} is in no writer's genuine or forged folder, and was not read."
        for name in self.left_out:
            yield f"writer {name} has too few genuine signatures to test."


def run_trials(corpus: Corpus, protocol: Protocol, progress: Progress = quietly) -> Run:
    if not any(len(writer.genuine) > protocol.references for writer in corpus.writers):
        raise Refusal(
            f"No chosen writer in {corpus.name} has more than {protocol.references} genuine "
            "signatures, so none is left to test. Add signatures, or lower --references."
        )
    # At least a visit's worth from each member, so that other writers get every look too.
    members = evenly(corpus.writers, protocol.panel // MAX_LOOKS)
    files = [evenly(writer.genuine, protocol.panel // len(members)) for writer in members]
    described = in_parallel(partial(_read, protocol.profile.matcher), files, "Reading", progress)
    panel = {writer.name: own for writer, own in zip(members, described, strict=True)}
    try_writer = partial(_try_writer, protocol, panel)
    return Run(corpus, protocol, in_parallel(try_writer, corpus.writers, "Comparing", progress))


def split_references(
    genuine: Sequence[Item], count: int, seed: int | None, writer: str
) -> tuple[list[Item], list[Item]]:
    """Returns the references and the probes. A draw does not depend on who else is tested."""
    chosen = list(range(min(count, len(genuine))))
    if seed is not None:
        chosen = Random(ascii((seed, writer))).sample(range(len(genuine)), len(chosen))
    probes = [item for index, item in enumerate(genuine) if index not in chosen]
    return [genuine[index] for index in chosen], probes


def evenly(items: Sequence[Item], most: int) -> list[Item]:
    return [items[int(index)] for index in np.linspace(0, len(items) - 1, min(len(items), most))]


def visits_from(probes: Sequence[Examination]) -> Iterator[list[Look]]:
    """Yields each probe's look with the next usable ones, going round to the first."""
    for start, first in enumerate(probes):
        offered = () if first.refusal else (*probes[start:], *probes[:start])
        yield [each.look for each in offered if each.look and not each.refusal][:MAX_LOOKS]


def as_visits(trials: Sequence[Trial]) -> list[Trial]:
    """Gives one signer's trials their looks. They are in the order of signing."""
    visits = visits_from([trial.probe for trial in trials])
    return [replace(trial, looks=looks) for trial, looks in zip(trials, visits, strict=True)]


def _read(matcher: MatcherName, files: Sequence[Path]) -> list[PreparedScan]:
    return [prepare(inspect_path(file), matcher) for file in files]


def _try_writer(
    protocol: Protocol, panel: Mapping[str, Sequence[PreparedScan]], writer: WriterFiles
) -> WriterTrials:
    profile = protocol.profile
    signed, forged = (_read(profile.matcher, files) for files in (writer.genuine, writer.forged))
    references, later = split_references(signed, protocol.references, protocol.seed, writer.name)
    others = [probes for name, probes in panel.items() if name != writer.name]
    visitors = max(2, int(protocol.panel * PART_OF_PANEL / MAX_LOOKS))
    few = [probes[:MAX_LOOKS] for probes in evenly(others, visitors)]

    def tried(
        kind: Kind | None, judge: Judge | None, own: Sequence[PreparedScan]
    ) -> TemplateTrials:
        strangers = others if kind is Kind.NEW else few
        trials = {
            Signer.GENUINE: _try(judge, own),
            Signer.SKILLED: _try(judge, forged),
            Signer.RANDOM: [trial for probes in strangers for trial in _try(judge, probes)],
        }
        if judge is None:
            return TemplateTrials(kind, references=1, weight=1, allowance=0, trials=trials)
        return TemplateTrials(kind, judge.references, judge.weight, judge.allowance, trials)

    def other_templates(enrolled: Judge, new: TemplateTrials) -> Iterator[TemplateTrials]:
        half, everything = len(later) // 2, [*enrolled.known, *later]
        yield replace(new.tested_on(slice(half, None)), kind=Kind.WITHOUT_LEARNING)
        judge = after_visits(enrolled, later[:half], profile, additions=True)
        yield (returning := tried(Kind.RETURNING, judge, later[half:]))
        if Origin.CONFIRMED in judge.origins:
            judge = after_visits(enrolled, later[:half], profile, additions=False)
            returning = tried(Kind.RETURNING, judge, later[half:])
        yield replace(returning, kind=Kind.WITHOUT_ADDITIONS)
        judge, half = Judge(everything[:1], profile.slant_limit), (1 + len(everything)) // 2
        judge = after_visits(judge, everything[1:half], profile, additions=True)
        yield tried(Kind.MIGRATED, judge, everything[half:])
        for tier in profile.tiers if protocol.every_tier else ():
            if tier.references < enrolled.references:
                yield tried(None, Judge(everything[: tier.references], profile.slant_limit), later)

    samples = [each.inspection for each in references]
    judge = Judge(references, profile.slant_limit) if any(each.ink for each in samples) else None
    new = tried(Kind.NEW, judge, later)
    # A high Slant Measure alone does not stop an enrolment.
    usable = sum(not (sample.fault or sample.defect) for sample in samples)
    files = zip(writer.genuine + writer.forged, signed + forged, strict=True)
    return WriterTrials(
        printable(writer.name),
        [new, *(other_templates(judge, new) if judge and later else ())],
        enrolled=usable >= min(MIN_REFERENCES, len(samples)),
        slant=judge.own_slant if judge else None,
        variability=judge.variability if judge else None,
        bad_files={printable(file): bad for file, each in files if (bad := each.inspection.fault)},
    )


def _try(judge: Judge | None, signatures: Sequence[PreparedScan]) -> list[Trial]:
    examine = (
        judge.examine if judge else lambda _: Examination(None, invalid(Reason.NO_ENROLMENT, ""))
    )
    return as_visits(
        [Trial(examine(one), one.inspection.slant, one.inspection.quality) for one in signatures]
    )
