from inkgate.cli.output import report_rows


def test_in_a_pipe_each_row_is_whole_and_on_one_line(capsys):
    row = {"id": "f" * 32, "subject": "a long name " * 10 + "[bold]", "variability": 2.47e-32}
    report_rows([row], list(row), "None.", as_json=False)
    _, line = capsys.readouterr().out.splitlines()
    assert line.split() == [row["id"], *row["subject"].split(), "0"]
