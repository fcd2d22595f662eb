"""What it adds to false accepts that the references choose among the pieces in a field.

python benchmarks/choice.py corpora/cedar corpora/dutch
"""

from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import typer

from inkgate.evaluation.corpus import read_corpus
from inkgate.evaluation.halves import Half
from inkgate.evaluation.synthetic import as_png
from inkgate.runtime.process import tune_process
from inkgate.signature import Judge, default_profile, describe, inspect_file
from inkgate.signature.arrays import Grey
from inkgate.signature.cleaning.preparing import grey_of
from inkgate.signature.decoding import pages_of
from inkgate.vocabulary import DEFAULT_REFERENCES, MatcherName, Outcome, Rectangle

PROFILE = default_profile(MatcherName.STROKES)
EACH = 6  # of a writer's later signatures, and of their forgeries
GAP = 95  # pixels: 8 mm at 300 dpi


def main(folders: list[Path]) -> None:
    tune_process()
    accepted = defaultdict(list)
    for folder in folders:
        writers = read_corpus(folder, Half.HELD_OUT).writers
        for writer, other in zip(writers, [*writers[1:], writers[0]], strict=True):
            first, later = writer.genuine[:DEFAULT_REFERENCES], writer.genuine[DEFAULT_REFERENCES:]
            known = [describe(inspect_file(file.read_bytes()), PROFILE.matcher) for file in first]
            judge, stranger = Judge(known, PROFILE.slant_limit), other.genuine[0]
            fields = [("genuine", [file], [file, stranger]) for file in later[:EACH]]
            fields += [("forged", [file], [file, stranger]) for file in writer.forged[:EACH]]
            for kind, alone, crowded in fields:
                accepted[f"{kind}, alone"].append(is_accepted(judge, alone))
                accepted[f"{kind}, beside another name"].append(is_accepted(judge, crowded))
            for pair in zip(writer.forged[:EACH], writer.forged[EACH:], strict=False):
                accepted["two forgeries"].append(is_accepted(judge, list(pair)))
    for kind, results in accepted.items():
        print(f"{kind}: {sum(results)} of {len(results)} accepted ({np.mean(results):.1%})")


def is_accepted(judge: Judge, files: list[Path]) -> bool:
    field = as_png(side_by_side([grey_of(pages_of(file.read_bytes())[0]()) for file in files]))
    probe = describe(inspect_file(field, Rectangle(0, 0, 1, 1)), PROFILE.matcher)
    return judge.examine(probe).finding(PROFILE.policy()).outcome is Outcome.ACCEPTED


def side_by_side(pages: list[Grey]) -> Grey:
    height = max(map(len, pages))
    whitened = (cv2.convertScaleAbs(page, alpha=255 / np.median(page)) for page in pages)
    padding = [((GAP, GAP + height - len(page)), (GAP // 2, GAP // 2)) for page in pages]
    padded = [np.pad(*each, constant_values=255) for each in zip(whitened, padding, strict=True)]
    return np.asarray(np.hstack(padded), np.uint8)


if __name__ == "__main__":
    typer.run(main)
