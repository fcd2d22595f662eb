"""Altered copies of real signatures, and what pads, faxes and cameras do to fresh ones."""

import csv
from functools import cache

from inkgate.runtime.folders import files_in
from inkgate.signature import Judge, default_profile, inspect_file, prepare
from inkgate.vocabulary import MatcherName

PROFILE = default_profile(MatcherName.STROKES)


def prepared(file):
    return prepare(inspect_file(file.read_bytes()), PROFILE.matcher)


@cache
def judge_by(folder):
    return Judge([prepared(file) for file in files_in(folder)], PROFILE.slant_limit)


def test_no_copy_is_accepted_and_no_damaged_signature_is_rejected(devices):
    rows = (devices / "expected.tsv").read_text().splitlines()
    cases, wrong = list(csv.DictReader(rows, delimiter="\t")), {}
    for case in cases:
        seen = judge_by(devices / case["references"]).examine(prepared(devices / case["file"]))
        finding = seen.finding(PROFILE.policy())
        if {finding.outcome, finding.cause} & set(case["never"].split("|")):
            wrong[case["file"]] = str(finding)
    assert cases
    assert not wrong
