import io
import socket

import httpx2
from PIL import Image

from inkgate.console import context, guards
from inkgate.operations.subjects.listing import describe_subject
from support import slips
from support.console import served
from support.counter import Counter
from support.deployment import json_lines
from support.hosts import command, host_of, zipped

TOP, BOTTOM = '"0,0,1,0.5"', '"0,0.5,1,1"'


def cards(numbers):
    """One file, with two holders on each page."""
    forms = [slips.one_above_another(slips.genuine(n), slips.stranger(n)) for n in numbers]
    first, *rest = (Image.open(io.BytesIO(form)) for form in forms)
    first.save(file := io.BytesIO(), "TIFF", save_all=True, append_images=rest)
    return file.getvalue()


def manifest(holders, pages):
    rows = (f"cards.tif,{who},{page},{field}" for who, field in holders.items() for page in pages)
    return "\n".join(["file,subject,page,field", *rows, ""])


def test_a_manifest_takes_pages_and_fields_on_all_cores_and_names_what_it_leaves(counter, tmp_path):
    (tmp_path / "cards.tif").write_bytes(cards(range(3)))
    (tmp_path / "stray.png").touch()
    missing = "".join(f"{n}.png,lost {n}\n" for n in range(14))
    (tmp_path / "m.csv").write_text(manifest({"001": TOP, "002": BOTTOM}, range(1, 5)) + missing)
    options = ("import", tmp_path, "--manifest", tmp_path / "m.csv", "--json")
    finished = command(counter, *options)
    first, second, *lost, rest = json_lines(finished)
    for holder, subject in ((first, "001"), (second, "002")):
        assert (holder["subject"], holder["references"]) == (subject, 3)
        assert ["no page 4" in each["reason"] for each in holder["left_out"]] == [True]
    assert ([each["result"] for each in lost], finished.returncode) == (["failed"] * 14, 1)
    assert [each["file"] for each in rest["left_out"]] == [str(tmp_path / "stray.png")]
    assert counter.verify("001", slips.genuine(5)).outcome == "accepted"
    assert counter.verify("002", slips.genuine(6)).outcome == "rejected"


def test_replacing_by_import_needs_asking_and_approval_and_happens_once(new_store):
    counter = Counter(new_store(four_eyes=True))
    subject, host, file = counter.enrolled(), host_of(counter), cards(range(3))

    def result(field=BOTTOM, **query):
        archive = {
            "manifest.csv": manifest({subject: field}, (1, 2, 3)) + f"gone,{subject}",
            "cards.tif": file,
        }
        return host.post("/imports", params=query, content=zipped(archive)).json()[0]["result"]

    assert result() == "already_enrolled"
    assert result(TOP, replace=True, operator="a") == "needs_approval"
    # Other signatures are no approval of the first request, and only its maker can change it.
    assert result(replace=True, operator="b") == "failed"
    assert result(replace=True, operator="a") == "needs_approval"
    assert describe_subject(counter.store, subject).references == 5
    assert [result(replace=True, operator="b") for _ in range(2)] == [
        "replaced",
        "already_enrolled",
    ]
    assert describe_subject(counter.store, subject).references == 3
    assert "signature_changed" in counter.alert_reasons()


def test_a_stalled_upload_holds_up_no_other_import_and_is_ended(counter, monkeypatch):
    token = host_of(counter).headers["Authorization"]
    archive = zipped({"manifest.csv": "file,subject\ngone,a"})

    def stalled():
        connection = socket.create_connection(("127.0.0.1", httpx2.URL(url).port), 20)
        head = f"Host: console\r\nAuthorization: {token}\r\nContent-Length: 9"
        connection.sendall(f"POST /api/v1/imports HTTP/1.1\r\n{head}\r\n\r\nPK".encode())
        return connection

    def status():
        options = {"headers": {"Authorization": token}, "trust_env": False, "timeout": 20}
        return httpx2.post(f"{url}/api/v1/imports", content=archive, **options).status_code

    with served(counter.store) as url, stalled():
        assert [status(), status()] == [200, 200]
        monkeypatch.setattr(context, "_ARCHIVE_BYTES", len(archive))
        assert status() == 503
        monkeypatch.setattr(guards, "STALLED_SECONDS", 0.1)
        with stalled() as another:
            assert b" 408 " in another.recv(100)
