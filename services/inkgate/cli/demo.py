"""A morning at a counter, told as it really goes through the stack."""

from collections.abc import Iterator
from pathlib import Path
from secrets import token_hex

import numpy as np

from inkgate.cli import context
from inkgate.cli.output import report, stdout
from inkgate.cli.records import describe_alert
from inkgate.errors import Refusal
from inkgate.evaluation.customers import customers
from inkgate.evaluation.synthetic import as_png
from inkgate.operations.enrolling.enrolments import open_enrolment
from inkgate.operations.fleet.alerts import list_alerts
from inkgate.protocol.topology import LOCAL_STATION
from inkgate.station import Outcome, Purpose, Reason, Reply, Station

_COLOURS = {Outcome.ACCEPTED: "green", Outcome.ENROLLED: "green", Outcome.REJECTED: "red"}


class Demo:
    def __init__(self, corpus: Path | None, as_json: bool) -> None:
        people = customers(corpus)
        self._customer, self._stranger = next(people), next(people)
        self._source = f"from {corpus}" if corpus else "synthetic"
        self._as_json = as_json
        # A new subject each time: the same scans again would rightly be taken for replays.
        self._subject = f"demo-{token_hex(3)}"

    def tell(self) -> None:
        store, actor = context.store(), context.actor()
        self.say(f"\nThe signatures are {self._source}. The queues, workers and verdicts are real.")
        with context.local_station() as station:
            self._step(f"An operator opens an enrolment for {self._subject}, who signs five slips.")
            open_enrolment(store, actor, self._subject, LOCAL_STATION)
            self._enrol(station)

            self._step("The customer comes back, but lays the slip on the glass blank side down.")
            self._submit(station, Purpose.VERIFY, as_png(np.full((300, 700), 245, np.uint8)))
            self._step("Operators get an alert.")
            for alert in list_alerts(store, actor, limit=1):
                fields = {"alert": alert.reason, "station": alert.station, "advice": alert.advice}
                report(fields, "  " + describe_alert(alert), self._as_json)

            self._step("The customer turns the slip over.")
            slip = self._verify(station, self._customer.genuine)
            self._step("Someone else signs in their name.")
            self._verify(station, self._stranger.genuine)
            self._step("Then a copy of the customer's last slip is scanned.")
            self._submit(station, Purpose.VERIFY, slip)
            self.say("  It waits in the console's review queue, marked as a replay.")

    def say(self, text: str, style: str = "") -> None:
        if not self._as_json:
            stdout.print(text, style=style)

    def _step(self, text: str) -> None:
        self.say(f"\n{text}", "bold")

    def _enrol(self, station: Station) -> None:
        for slip in self._customer.genuine:
            if self._submit(station, Purpose.ENROL, slip).outcome is Outcome.ENROLLED:
                return
        raise Refusal("The first writer's signatures were not enough to enrol. Try another corpus.")

    def _verify(self, station: Station, slips: Iterator[bytes]) -> bytes:
        slip = next(slips)
        reply = self._submit(station, Purpose.VERIFY, slip)
        while reply.reason is Reason.SIGN_AGAIN and (another := next(slips, None)):
            reply = self._submit(station, Purpose.VERIFY, another)
        return slip

    def _submit(self, station: Station, purpose: Purpose, slip: bytes) -> Reply:
        reply = station.submit(purpose, self._subject, slip)
        if self._as_json:
            report({"subject": self._subject, **reply.model_dump()}, "", self._as_json)
        note = reply.reason or (f"{reply.have} of {reply.need}" if reply.need else "")
        self.say(
            f'  {reply.outcome:12} {note:10} "{reply.prompt}"', _COLOURS.get(reply.outcome, "")
        )
        return reply
