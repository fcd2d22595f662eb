from inkgate.runtime.backlog import SHARE, Backlog, Job

MIB = 2**20


def holding(*jobs):
    backlog = Backlog()
    for station, size in jobs:
        backlog.add(Job(station, size, print))
    return backlog


def serve(backlog):
    job = backlog.take()
    backlog.finish(job)
    return job.station


def test_stations_take_turns_however_much_each_has_sent():
    backlog = holding(*((station, 1) for station in "aaaabcb"))
    assert "".join(serve(backlog) for _ in range(7)) == "abcabaa"
    assert backlog.is_empty()


def test_a_station_never_has_two_jobs_in_hand():
    backlog = holding(("a", 1), ("a", 1), ("b", 1))
    assert [backlog.take().station for _ in range(2)] == ["a", "b"]


def test_a_delayed_job_lets_those_behind_it_pass():
    backlog = Backlog()
    backlog.add(Job("a", 1, print), delay=60)
    backlog.add(Job("a", 2, print))
    assert backlog.take().size == 2


def test_a_station_past_its_share_leaves_the_others_theirs():
    for backlog in (holding(*[("a", 1)] * SHARE.messages), holding(("a", 128 * MIB))):
        assert not backlog.has_room("a", 1)
        assert backlog.has_room("b", 128 * MIB)
        backlog.clear()
        assert backlog.has_room("a", 128 * MIB)


def test_several_floods_still_leave_room_for_a_slip():
    backlog = holding(("a", 100 * MIB), ("b", 100 * MIB))
    assert (backlog.has_room("c", 11 * MIB), backlog.has_room("c", 50_000)) == (False, True)
