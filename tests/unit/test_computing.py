from itertools import count

from inkgate.store.computing import computed, restartable


def test_an_operation_runs_again_once_its_result_is_there():
    steps = []

    @restartable
    def operation():
        steps.append("began")
        result = computed(sorted, [2, 1])
        steps.append("ended")
        return result

    assert operation() == [1, 2]
    assert steps == ["began", "began", "ended"]


def test_a_result_is_not_used_once_its_input_has_changed():
    inputs = iter([-1, -2, -2])
    assert restartable(lambda: computed(abs, next(inputs)))() == 2


def test_an_operation_ends_even_if_its_input_never_stops_changing():
    inputs = count()
    assert restartable(lambda: computed(abs, next(inputs)))() == next(inputs) - 1
