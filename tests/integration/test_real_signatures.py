"""Real signatures, from a station through all four workers."""

import csv
import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, zip_longest

import pytest
from typer.testing import CliRunner

from inkgate.cli.main import app
from inkgate.evaluation.corpus import read_corpus
from inkgate.operations.enrolling.enrolments import finish_or_cancel, open_enrolment
from inkgate.operations.records.outcomes import find_outcomes
from inkgate.operations.subjects.locks import unlock
from inkgate.runtime.folders import files_in
from inkgate.station import Outcome, Reason
from inkgate.store.tables import RegisteredStation
from support import slips
from support.counter import ADMIN
from support.deployment import json_lines

# One writer in so many, and one of their probes in so many: all would take a fifth of the suite.
STRIDE = int(os.environ.get("INKGATE_TEST_STRIDE", 4))


@pytest.fixture(autouse=True)
def no_limit_a_minute(lone_deployment):
    def set_unlimited(value):
        with lone_deployment.store.write() as work:
            work.sql.get_one(RegisteredStation, "local").unlimited = value

    set_unlimited(True)
    yield
    set_unlimited(False)


def enrol(stack, station, files):
    """The subject, and the files that became references."""
    subject = slips.new_name()
    open_enrolment(stack.store, ADMIN, subject, "local", len(files))
    replies = {file: station.enrol(subject, file.read_bytes()) for file in files}
    if replies[files[-1]].outcome is not Outcome.ENROLLED:
        finish_or_cancel(stack.store, ADMIN, subject)
    return subject, [file for file in files if not replies[file].reason]


def as_compare_says_it(reply):
    return Outcome.REFERRED if reply.reason is Reason.SIGN_AGAIN else reply.outcome


def test_every_kind_of_capture_gets_its_expected_outcome(lone_deployment, captures):
    def wrong_among(cases):
        with lone_deployment.local() as station:
            subject, _ = enrol(lone_deployment, station, files_in(captures / "references"))
            return [case["file"] for case in cases if not is_right(case, station, subject)]

    def is_right(case, station, subject):
        reply = station.verify(subject, (captures / case["file"]).read_bytes())
        unlock(lone_deployment.store, ADMIN, subject)
        right_reason = not case["reason"] or reply.reason in case["reason"].split("|")
        return as_compare_says_it(reply) in case["outcome"].split("|") and right_reason

    # Files named bad-*, forged-* and genuine-* each show one signature, and a second copy of it
    # would be a replay. So a subject gets one file of each kind.
    kinds = defaultdict(list)
    for case in csv.DictReader(
        (captures / "expected.tsv").read_text().splitlines(), delimiter="\t"
    ):
        kinds[case["file"].partition("-")[0]].append(case)
    for_each_subject = [list(filter(None, cases)) for cases in zip_longest(*kinds.values())]
    with ThreadPoolExecutor(3) as threads:
        wrong = list(chain(*threads.map(wrong_among, for_each_subject)))
    assert kinds
    assert wrong == []


def test_cedar_writers_enrol_and_each_verdict_is_that_of_compare(
    lone_deployment, corpora, tmp_path
):
    def through_the_queues(writer):
        outcomes = {}
        with lone_deployment.local() as station:
            subject, references = enrol(lone_deployment, station, writer.genuine[:5])
            for probe in (writer.genuine[5:] + writer.forged)[::STRIDE]:
                outcomes[str(probe)] = as_compare_says_it(
                    station.verify(subject, probe.read_bytes())
                )
                # So that each probe is judged alone, as `compare` judges it.
                unlock(lone_deployment.store, ADMIN, subject)
        decided = reversed(
            find_outcomes(lone_deployment.store, ADMIN, len(outcomes), subject=subject)
        )
        # The corpus holds a few signatures twice, and `compare` remembers no earlier probe.
        copies = [
            file for file, each in zip(outcomes, decided, strict=True) if each.concern == "replay"
        ]
        assert len(copies) <= 3
        return references, {file: outcomes[file] for file in outcomes if file not in copies}

    writers = read_corpus(corpora / "cedar").writers[::STRIDE]
    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(through_the_queues, writers))
    for writer, (references, outcomes) in zip(writers, results, strict=True):
        (folder := tmp_path / writer.name).mkdir()
        for file in references:
            (folder / file.name).symlink_to(file)
        alone = CliRunner().invoke(
            app, ["compare", "--json", "--references", str(folder), *outcomes]
        )
        assert {line["file"]: line["outcome"] for line in json_lines(alone)} == outcomes
