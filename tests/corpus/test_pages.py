"""Real signatures on busy paper: cheques, typed letters, stamps, boxes and awkward files."""

import csv
from functools import cache

from inkgate.protocol.fields import parse_field
from inkgate.runtime.folders import files_in
from inkgate.signature import Judge, default_profile, inspect_file, prepare
from inkgate.vocabulary import MatcherName, Outcome

PROFILE = default_profile(MatcherName.STROKES)


@cache
def described(file, field=None, sample=False):
    found = inspect_file(file.read_bytes(), parse_field(field), sample=sample)
    return prepare(found, PROFILE.matcher)


@cache
def judge_by(folder):
    references = [described(file, sample=True) for file in files_in(folder)]
    inked = any(each.readings for each in references)
    return Judge(references, PROFILE.slant_limit) if inked else None


def outcome_of(case, pages):
    if not (judge := judge_by(pages / case["references"])):
        return Outcome.INVALID
    probe = judge.examine(described(pages / case["file"], case["field"] or None))
    return probe.finding(PROFILE.policy()).outcome


def test_95_percent_are_right_with_none_wrongly_accepted_and_no_customer_rejected(pages):
    cases = list(csv.DictReader((pages / "expected.tsv").read_text().splitlines(), delimiter="\t"))
    outcomes = [(case["file"], outcome_of(case, pages), case["outcome"]) for case in cases]
    wrong = [(file, found) for file, found, right in outcomes if found not in right.split("|")]
    assert not [each for each in wrong if each[1] in (Outcome.ACCEPTED, Outcome.REJECTED)]
    assert len(wrong) <= 0.05 * len(cases), wrong
