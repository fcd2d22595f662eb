"""What holds for every route of the API."""

from support.hosts import host_of


def test_a_wrong_method_is_told_the_right_ones_and_a_number_is_no_time(counter):
    host = host_of(counter)
    assert host.put("/holds").headers["allow"] == "GET, HEAD, POST"
    assert host.put("/replacements/a/b").headers["allow"] == "POST, DELETE"
    statuses = {"0.5": 422, "2027-02-30": 422, "2027-02-03": 200, "2027-02-03T09:00+01:00": 200}
    for since, status in statuses.items():
        assert host.get("/alerts", params={"since": since}).status_code == status
