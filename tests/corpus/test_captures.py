import csv

from inkgate.runtime.folders import files_in
from inkgate.signature.judging import Judge, inspect_file, prepare
from inkgate.signature.profile import default_profile
from inkgate.signature.tuning import SLANT_LIMIT
from inkgate.vocabulary import MatcherName


def described(file):
    return prepare(inspect_file(file.read_bytes()), MatcherName.STROKES)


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
