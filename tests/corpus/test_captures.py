import csv

import pytest

from inkgate.evaluation.corpus import read_corpus
from inkgate.runtime.folders import files_in
from inkgate.signature.gate import SLANT_LIMIT
from inkgate.signature.judging import Judge, describe, inspect_file
from inkgate.signature.profile import default_profile
from inkgate.vocabulary import MatcherName


def described(file):
    return describe(inspect_file(file.read_bytes()), MatcherName.STROKES)


def test_every_capture_gets_its_expected_outcome_and_reason(captures):
    references = [described(file) for file in files_in(captures / "references")]
    judge = Judge(references, SLANT_LIMIT)
    policy = default_profile(MatcherName.STROKES).policy()
    cases = list(
        csv.DictReader((captures / "expected.tsv").read_text().splitlines(), delimiter="\t")
    )
    wrong = {}
    for case in cases:
        finding = judge.examine(described(captures / case["file"])).finding(policy)
        right_reason = not case["reason"] or finding.cause in case["reason"].split("|")
        if finding.outcome not in case["outcome"].split("|") or not right_reason:
            wrong[case["file"]] = str(finding)
    assert cases
    assert not wrong


@pytest.mark.parametrize("name", ["cedar", "dutch", "ssbi", "utsig"])
def test_the_gate_refuses_at_most_2_percent_of_genuine_files(corpora, name):
    files = [file for writer in read_corpus(corpora / name).writers for file in writer.genuine[::2]]
    refused = [file for file in files if inspect_file(file.read_bytes()).refusal(SLANT_LIMIT)]
    assert len(refused) <= 0.02 * len(files)
