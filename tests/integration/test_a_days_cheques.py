"""From an archive to a report, through the commands and the queues."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor

from inkgate.evaluation.synthetic import Writer, as_png
from inkgate.operations.records.outcomes import find_outcomes
from inkgate.operations.reviewing.reviews import pending_reviews, settle
from inkgate.operations.subjects.listing import describe_subject
from inkgate.vocabulary import Review
from support import cheques, slips
from support.counter import ADMIN
from support.deployment import json_lines

FIELD = ",".join(map(str, cheques.FIELD))


def test_a_days_cheques_are_decided_once_while_a_kiosk_is_served(deployment, tmp_path):
    run, store, day = deployment.command, deployment.store, slips.new_name("day")
    holders = [f"{day}-{writer}" for writer in range(2)]
    for writer, (holder, specimens) in enumerate(zip(holders, (5, 2), strict=True)):
        (tmp_path / "archive" / holder).mkdir(parents=True)
        for number in range(specimens):
            (tmp_path / f"archive/{holder}/{number}.png").write_bytes(slips.genuine(number, writer))
    imported = run("import", tmp_path / "archive")
    assert b"one specimen: 0, with two: 1, with more: 1. Expect about" in imported.stderr

    signed = [Writer(0).sign(number) for number in range(10, 16)]
    signed += [*(Writer(7).sign(number) for number in range(3)), None, signed[0]]
    lines = ["file;subject;transaction"]
    for number, signature in enumerate(signed):
        (tmp_path / f"{number}.png").write_bytes(as_png(cheques.cheque(signature, number)))
        lines.append(f"{number}.png;{holders[0]};={day}-{number}")
    lines += [f"1.png;{holders[1]};={day}-1", f"late.png;{holders[0]};={day}-late"]
    (tmp_path / "day.csv").write_text("\n".join(lines))
    station = tmp_path / "sorter.json"
    assert run("station", "add", day, "--site", day, "--output", station).returncode == 0
    send = "verify", "--manifest", tmp_path / "day.csv", "--field", FIELD, "--station", station
    assert b"--unattended" in run(*send).stderr
    assert find_outcomes(store, ADMIN, station=day) == []
    run("station", "change", day, "--unattended")

    with ThreadPoolExecutor() as threads, deployment.local() as kiosk:
        batch, served = threads.submit(run, *send), []
        while not batch.done():
            served.append(kiosk.verify(holders[1], slips.genuine(20 + len(served), 1)).outcome)
    assert served and set(served) <= {"accepted", "recapture", "referred"}
    first = list(csv.DictReader(io.StringIO(batch.result().stdout.decode("utf-8-sig"))))
    outcomes = [row["reason"] or row["outcome"] for row in first]
    assert sorted([outcomes[0], outcomes[10]]) == ["accepted", "referred"]  # one is a copy
    assert outcomes[1:10] == ["accepted"] * 5 + ["rejected"] * 3 + ["blank"]
    assert (outcomes[11] != "accepted", outcomes[12]) == (True, "unreadable")
    assert (batch.result().returncode, first[3]["transaction"]) == (1, f"'={day}-3")
    assert describe_subject(store, holders[0]).failures == 0

    waiting = pending_reviews(store, ADMIN.narrowed_to(day))
    for review in waiting:
        settle(store, ADMIN, review.id, Review.CLOSED if review.reason else Review.REFUSED)
    (tmp_path / "late.png").write_bytes(as_png(cheques.cheque(Writer(0).sign(16))))
    again = run(*send, "--json")
    second = json_lines(again)
    assert (again.returncode, second[9]["review"], second[12]["outcome"]) == (
        0,
        "closed",
        "accepted",
    )
    assert [row["capture_id"] for row in second[:12]] == [row["capture_id"] for row in first[:12]]
    assert len(find_outcomes(store, ADMIN, station=day)) == 13
    assert b"12 of them had been decided before" in again.stderr

    (report,) = json_lines(
        run("report", "--station", day, "--json", "--output", tmp_path / "r.html")
    )
    counts = report["outcomes"]["counts"]
    assert (report["outcomes"]["visits"], counts["accepted"], counts["referred"]) == (
        13,
        7,
        len(waiting),
    )
    assert sum(band["counts"]["refused"] for band in report["reviews"]) == len(waiting) - 1
    assert "Forgers passing" in (tmp_path / "r.html").read_text()
