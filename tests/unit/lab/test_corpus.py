import pytest

from inkgate.errors import Refusal
from inkgate.evaluation.corpus import read_corpus
from inkgate.evaluation.halves import Half
from inkgate.evaluation.trials import split_references


def corpus_of(folder, *files, half=Half.ALL):
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).touch()
    return read_corpus(folder, half)


def names(things):
    return [thing.name for thing in things]


def test_writers_and_files_come_in_numeric_order(tmp_path):
    corpus = corpus_of(tmp_path, "10/genuine/1.png", "2/genuine/10.png", "2/Genuine/2.PNG")

    assert names(corpus.writers) == ["2", "10"]
    assert sorted(names(corpus.writers[0].genuine)) == ["10.png", "2.PNG"]
    assert names(
        corpus_of(tmp_path, "10/genuine/10.png", "10/genuine/2.png").writers[1].genuine
    ) == ["1.png", "2.png", "10.png"]


def test_cedar_is_read_as_it_is_published(tmp_path):
    (writer,) = corpus_of(
        tmp_path,
        "signatures/full_org/original_7_10.png",
        "signatures/full_org/original_7_2.png",
        "signatures/full_org/Thumbs.db",
        "signatures/full_forg/forgeries_7_1.png",
    ).writers

    assert names(writer.genuine) == ["original_7_2.png", "original_7_10.png"]
    assert names(writer.forged) == ["forgeries_7_1.png"]


def test_litter_is_ignored_but_a_misplaced_file_is_named(tmp_path):
    litter = "a/genuine/.DS_Store", "a/genuine/._1.png", "__MACOSX/a/genuine/1.png", "desktop.ini"

    corpus = corpus_of(tmp_path, "a/genuine/1.png", "a/forgeries/9.png", *litter)

    assert names(corpus.writers[0].genuine) == ["1.png"]
    assert names(corpus.strays) == ["9.png"]


def test_the_halves_are_alternate_writers(tmp_path):
    files = [f"{writer}/genuine/1.png" for writer in "abcde"]

    assert names(corpus_of(tmp_path, *files, half=Half.TUNING).writers) == ["a", "c", "e"]
    assert names(corpus_of(tmp_path, *files, half=Half.HELD_OUT).writers) == ["b", "d"]


def test_a_folder_that_is_no_corpus_is_told_the_layout(tmp_path):
    with pytest.raises(Refusal, match="WRITER/genuine"):
        corpus_of(tmp_path, "1.png")


def test_references_are_the_first_unless_a_seed_draws_them():
    files = list(range(24))
    references, probes = split_references(files, 5, 1, "a")

    assert split_references(files, 5, None, "a") == (files[:5], files[5:])
    assert (len(references), sorted(references + probes)) == (5, files)
    assert split_references(files, 5, 1, "a")[0] == references
    assert split_references(files, 5, 2, "a")[0] != references
