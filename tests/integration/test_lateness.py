"""The broker's own stamp says when a capture came, whatever the station claims."""

import time
from datetime import UTC, datetime, timedelta

from inkgate.operations.records.outcomes import find_outcomes
from inkgate.vocabulary import Service
from support import raw, slips
from support.counter import ADMIN


def test_a_capture_bears_the_time_when_it_reached_the_broker(lone_deployment):
    stack, subject = lone_deployment, slips.new_name()
    with raw.RawStation(stack.new_station()) as station:
        with stack.without(Service.SCANNER_INGEST):
            before = datetime.now(UTC)
            claimed = {"timestamp_in_ms": int(1000 * (time.time() - 3600))}
            station.publish(raw.capture(subject, slips.BLANK), headers=claimed)
            confirmed = datetime.now(UTC)
        assert station.reply()["reason"] == "blank"
    (decision,) = find_outcomes(stack.store, ADMIN, subject=subject)
    assert before <= decision.received_at <= confirmed + timedelta(milliseconds=1) < decision.at
