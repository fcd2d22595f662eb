import random
from itertools import count

import pytest

from inkgate.rules.station_health import Attempt, Reading, Window, usual_ranges

PEOPLE = count()


def visits(number, slant=6, contrast=0.7, softness=0.002, failing=0.04):
    chance = random.Random(number)
    for _ in range(number):
        reading = Reading(*map(chance.gauss, (slant, contrast, softness), (1, 0.05, 0.0005)))
        yield Attempt(next(PEOPLE), chance.random() < failing, reading)


def faults(window, some_visits, fleet):
    ranges = usual_ranges([visit.reading for visit in fleet])
    return [(window.add(visit, ranges), window.fault)[1] for visit in some_visits]


@pytest.fixture
def healthy():
    window = Window()
    assert not any(faults(window, visits(2000), visits(500)))
    return window


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ({"slant": 9}, "slant was above"),
        ({"contrast": 0.5}, "contrast was below"),
        ({"softness": 0.004}, "softness was above"),
        ({"failing": 0.8}, "failed"),
    ],
)
def test_a_fault_is_caught_within_twenty_and_stands_until_recovery(healthy, trouble, words):
    during = faults(healthy, visits(600, **trouble), visits(500))
    assert words in next(filter(None, during))
    assert all(during[19:])
    assert faults(healthy, visits(20), visits(500))[-1] is None


def test_a_change_that_the_whole_fleet_shares_is_no_stations_fault(healthy):
    assert not any(faults(healthy, visits(100, slant=9), visits(500, slant=9)))


def test_a_station_that_always_differed_from_the_fleet_has_no_fault():
    assert not any(faults(Window(), visits(500, slant=9), visits(500)))


def test_one_person_failing_again_and_again_is_no_fault(healthy):
    assert not any(faults(healthy, [Attempt(-1, True, Reading(30, 0.1, 0.01))] * 50, visits(500)))
