import pytest

from inkgate.errors import Refusal
from inkgate.operations.enrolling.archives import in_folder, in_zip
from inkgate.operations.enrolling.manifest import Row, read_batch, read_manifest
from support.hosts import zipped

ROWS = [Row("a/1.tif", "007", 2, (0, 0, 1, 0.5)), Row("é.png", "Zoë", None, None)]


@pytest.mark.parametrize(
    "text",
    [
        'file,subject,page,field\na/1.tif,007,2,"0,0,1,0.5"\né.png,Zoë,,',
        "\ufeffFile;Subject;Page;Field\r\na\\1.tif;007;2,0;0,0,1,0.5\r\n;;;\r\né.png;Zoë\r\n",
        'file;subject;page;field\r\na/1.tif;007;2;"0;0,0;1;0,5"\r\né.png;Zoë;;\r\n',
        "sep=;\nSpecimens, north\n\npage;field;branch;subject;file;\n"
        "2;0,0,1,.5;n;'007;a/1.tif;\n;;;Zoë;é.png",
        ' file \tsubject\tpage\tfield\ra/1.tif\t="007"\t2.0\t0, 0, 1, 0.5\ré.png\t Zoë \r',
    ],
)
def test_a_manifest_is_read_as_spreadsheets_save_it(text):
    assert read_manifest(text.encode()) == ROWS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a.png,1", "needs a header"),
        (b"file,subject", "lists no files"),
        (b"file,subject,subject\na,1,2", "two columns named subject"),
        (b"file,subject\na,1\nb,", "line 3: there is no subject"),
        (b"file,subject\na,1.23457E+15", "rounded the id"),
        (b"file,subject,page\na,1,0", "not a whole number from 1"),
        (b"file,subject,field\na,1,0,0,1,1", "more cells than columns"),
        (b"file,subject\na,1\na,2", "line 3: this is 1's too"),
        (b"file,subject\na,Zo\xeb", "Save it as CSV UTF-8, or .* --encoding"),
        (b"file;subject;field\na;1;0,02,0,133,0,98,0,55", "line 2: field: must be left, top"),
        (b"file;subject;field\na;1;top half", "line 2: field: must be left, top"),
    ],
)
def test_a_manifest_that_could_be_misread_is_refused_whole(content, cause):
    with pytest.raises(Refusal, match=cause):
        read_manifest(content)


def test_a_batch_has_a_row_for_each_line_and_one_cheque_may_be_several_peoples():
    text = 'File;Subject;Transaction;Risk\na.tif;1;="0042";HIGH\n\na.tif;2;0042;'
    rows = read_batch(text.encode())
    assert [(each.line, each.subject, each.transaction, each.risk) for each in rows] == [
        (2, "1", "0042", "high"),
        (4, "2", "0042", None),
    ]
    for content, cause in (
        (b"file,subject\na,1", "file, subject and transaction"),
        (b"file,subject,transaction\na,1,", "there is no transaction"),
        (b"file,subject,transaction\na,1,4.2E+17", "rounded the id"),
        (b"file,subject,transaction,risk\na,1,t,lo", "not one of minimal, low, high"),
    ):
        with pytest.raises(Refusal, match=cause):
            read_batch(content)
    assert len(read_manifest(b"file,subject,risk\na,1,an import ignores this")) == 1


def test_a_folder_gives_its_subjects_and_names_every_other_file(tmp_path):
    for name in ("index.csv", "12%2F3.png", "a%2Fb/1.png", "a%2Fb/notes.txt", "a%2Fb/old/x/2.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    archive = in_folder(tmp_path)
    assert {subject: len(files) for subject, files in archive.subjects.items()} == {
        "12/3": 1,
        "a/b": 1,
    }
    names = [each.file.rpartition("/")[2] for each in archive.left_out]
    assert names == ["notes.txt", "2.png", "index.csv"]


@pytest.mark.parametrize(
    "content",
    [
        b"",
        zipped({"a.png": b""}),
        zipped({"manifest.csv": "file,subject\na,1" * 9}).replace(b"PK\3", b"XX\3"),
    ],
)
def test_a_zip_file_that_cannot_be_used_is_refused(content):
    with pytest.raises(Refusal, match="ZIP"):
        in_zip(content)
