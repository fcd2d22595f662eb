"""CPU time from a file's bytes to a verdict, against the baseline network, on one thread.

python benchmarks/engine.py CEDAR LARGE_CORPUS
"""

import io
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import cycle, product
from pathlib import Path
from statistics import mean

import numpy as np
from baseline import forward_pass
from PIL import Image

from inkgate.evaluation import scenes
from inkgate.evaluation.corpus import WriterFiles, read_corpus
from inkgate.evaluation.halves import Half
from inkgate.runtime.process import tune_process
from inkgate.signature.judging import Judge, describe, inspect_file
from inkgate.signature.profile import default_profile
from inkgate.signature.template import build_template
from inkgate.vocabulary import DEFAULT_REFERENCES, MatcherName


class Stopwatch:
    def __init__(self) -> None:
        self._laps: defaultdict[str, list[float]] = defaultdict(list)

    def time(self, name: str, action: Callable[[], object]) -> None:
        started = time.process_time()
        action()
        self._laps[name].append(1000 * (time.process_time() - started))

    def __getitem__(self, name: str) -> float:
        return mean(self._laps[name])


def verifier(writer: WriterFiles, matcher: MatcherName) -> Callable[[bytes], object]:
    """What `inkgate compare` does for each probe."""
    profile = default_profile(matcher)
    files = writer.genuine[:DEFAULT_REFERENCES]
    known = [describe(inspect_file(file.read_bytes()), matcher) for file in files]
    judge, policy = Judge(known, profile.slant_limit), profile.policy()
    return lambda file: judge.examine(describe(inspect_file(file), matcher)).finding(policy)


def time_usual_files(watch: Stopwatch, writers: tuple[WriterFiles, ...]) -> int:
    """Takes turns with the baseline, so that both meet the same machine. Returns a cached size."""
    baseline, sizes = forward_pass(), []
    for writer, other in zip(writers, writers[1:] + writers[:1], strict=True):
        for _ in range(10):
            watch.time("baseline", baseline)
        verify, probes = verifier(writer, MatcherName.STROKES), writer.genuine[DEFAULT_REFERENCES:]
        for kind, files in {
            "genuine": probes,
            "forged": writer.forged,
            "other": other.genuine,
        }.items():
            for file in files:
                watch.time(kind, partial(verify, file.read_bytes()))
        for matcher in (MatcherName.MORPHOLOGY, MatcherName.GRID):
            verify = verifier(writer, matcher)
            for file in probes:
                watch.time(matcher, partial(verify, file.read_bytes()))
        found = [inspect_file(file.read_bytes()) for file in writer.genuine[:DEFAULT_REFERENCES]]
        inks = [each.ink for each in found if each.ink]
        watch.time("template", partial(build_template, inks))
        sizes.append(max(map(len, build_template(inks).models.values())))
    return max(sizes)


def time_large_file(
    watch: Stopwatch, name: str, writer: WriterFiles, files: list[bytes], usual: WriterFiles
) -> None:
    """Takes turns with usual files, since a shared machine's speed drifts."""
    verify, verify_usual = (verifier(each, MatcherName.STROKES) for each in (writer, usual))
    for file, usual_file in zip(files, usual.genuine[DEFAULT_REFERENCES:], strict=False):
        watch.time(f"{name} usual", partial(verify_usual, usual_file.read_bytes()))
        watch.time(name, partial(verify, file))
        watch.time(f"{name} decoding", Image.open(io.BytesIO(file)).load)


def a4_page(signature: Path, dpi: int, format_: str) -> bytes:
    rng = np.random.default_rng(0)
    page = Image.fromarray(scenes.whole_page(np.asarray(Image.open(signature).convert("L")), rng))
    page = page.resize((page.width * dpi // 300, page.height * dpi // 300))
    grainy = np.clip(np.asarray(page) + rng.integers(-2, 3, page.size[::-1], np.int16), 0, 255)
    file = io.BytesIO()
    Image.fromarray(grainy.astype(np.uint8)).save(file, format_)
    return file.getvalue()


def main(usual: Path, large: Path) -> None:
    tune_process()
    watch, writers = Stopwatch(), read_corpus(usual, Half.HELD_OUT).writers
    largest_model = time_usual_files(watch, writers)
    print(f"baseline forward pass: {watch['baseline']:.1f} ms")
    for name in ("genuine", "forged", "other", "morphology", "grid", "template"):
        print(
            f"{name}: {watch[name]:.2f} ms, {watch[name] / watch['baseline']:.2f} of the baseline"
        )
    print(f"largest cached template: {largest_model / 1000:.0f} KB")

    names = [large.name]
    for writer, usual_writer in zip(read_corpus(large, Half.HELD_OUT).writers, cycle(writers)):
        files = [file.read_bytes() for file in writer.genuine[DEFAULT_REFERENCES:]]
        time_large_file(watch, large.name, writer, files, usual_writer)
    for dpi, format_ in product((300, 600), ("JPEG", "PNG")):
        names.append(f"A4 at {dpi} dpi, {format_}")
        for writer in writers[:6]:
            page = a4_page(writer.genuine[-1], dpi, format_)
            time_large_file(watch, names[-1], writer, [page], writer)
    for name in names:
        allowed = watch[f"{name} usual"] + 2 * watch[f"{name} decoding"]
        print(f"{name}: {watch[name]:.1f} ms, {watch[name] / allowed:.2f} of usual + 2 x decoding")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
