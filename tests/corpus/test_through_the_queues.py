"""Real signatures, from a station through all four workers."""

import csv
from concurrent.futures import ThreadPoolExecutor

from typer.testing import CliRunner

from inkgate.cli.main import app
from inkgate.evaluation.corpus import files_in, read_corpus
from inkgate.operations.enrolments import open_enrolment
from inkgate.operations.subjects import unlock
from inkgate.station import Outcome, Reason
from support import slips
from support.counter import ADMIN
from support.deployment import json_lines


def enrol(stack, station, files):
    subject = slips.new_name()
    open_enrolment(stack.store, ADMIN, subject, "local", len(files))
    replies = [station.enrol(subject, file.read_bytes()) for file in files]
    assert replies[-1].outcome is Outcome.ENROLLED, (files[0], replies)
    return subject


def as_compare_says_it(reply):
    return Outcome.REFERRED if reply.reason is Reason.SIGN_AGAIN else reply.outcome


def test_every_kind_of_capture_gets_its_expected_outcome(lone_deployment, captures):
    def is_wrong(case):
        with lone_deployment.local() as station:
            subject = enrol(lone_deployment, station, files_in(captures / "references"))
            reply = station.verify(subject, (captures / case["file"]).read_bytes())
        right_reason = not case["reason"] or reply.reason in case["reason"].split("|")
        return not (as_compare_says_it(reply) in case["outcome"].split("|") and right_reason)

    cases = list(
        csv.DictReader((captures / "expected.tsv").read_text().splitlines(), delimiter="\t")
    )
    with ThreadPoolExecutor(3) as threads:
        wrong = [
            case["file"]
            for case, bad in zip(cases, threads.map(is_wrong, cases), strict=True)
            if bad
        ]
    assert cases
    assert wrong == []


def test_every_cedar_writer_enrols_and_each_verdict_is_that_of_compare(
    lone_deployment, corpora, tmp_path
):
    def compare(writer):
        (references := tmp_path / writer.name).mkdir()
        for file in writer.genuine[:5]:
            (references / file.name).symlink_to(file)
        probes = map(str, writer.genuine[5:] + writer.forged)
        arguments = ["compare", "--json", "--references", str(references), *probes]
        return json_lines(CliRunner().invoke(app, arguments))

    def disagreements(writer, alone):
        references, probes = writer.genuine[:5], writer.genuine[5:] + writer.forged
        found = []
        with lone_deployment.local() as station:
            subject = enrol(lone_deployment, station, references)
            for probe, line in zip(probes, alone, strict=True):
                if (
                    as_compare_says_it(station.verify(subject, probe.read_bytes()))
                    != line["outcome"]
                ):
                    found.append(probe)
                # So that each probe is judged alone, as `compare` judges it.
                unlock(lone_deployment.store, ADMIN, subject)
        return found

    writers = read_corpus(corpora / "cedar").writers
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(disagreements, writers, map(compare, writers))) == [[]] * len(
            writers
        )
