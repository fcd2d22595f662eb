"""Posts to one receiver, and pauses when it is in trouble, as Standard Webhooks advises."""

import json
import math
import random
import ssl
import threading
import time
from datetime import datetime, timedelta
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus

import httpx2
import structlog
from pydantic import SecretStr

from inkgate.protocol.webhooks import keys_in, signed_headers
from inkgate.runtime.settings import Settings

_PATIENCE_SECONDS = 15
# Between the tries of one message.
_SHORTEST_WAIT, _LONGEST_WAIT = timedelta(seconds=1), timedelta(minutes=5)
# Between any two posts to a receiver in trouble, unless it asks for more.
_LONGEST_PAUSE_SECONDS, _LONGEST_ASKED_SECONDS = 60, 3600
_OVERLOADED = {429, 502, 503, 504}
# Any other refusal may be about one message, which must not hold up the rest.
REFUSALS_BEFORE_A_PAUSE = 16

log = structlog.get_logger()


class Webhook:
    """One receiver. Any number of threads may post to it at once."""

    def __init__(self, url: SecretStr, settings: Settings) -> None:
        secret, proxy = settings.webhook_secret, settings.webhook_proxy_url
        self._url = url.get_secret_value()
        self._keys = keys_in(secret.get_secret_value()) if secret else []
        trust = ssl.create_default_context()
        for authority in filter(None, (settings.ca_file, settings.webhook_ca_file)):
            trust.load_verify_locations(authority)
        self._client = httpx2.Client(
            timeout=_PATIENCE_SECONDS,
            verify=trust,
            trust_env=False,
            proxy=proxy.get_secret_value() if proxy else None,
        )
        self._turn = threading.Lock()
        self._refusals = 0
        self._pause_seconds = self._paused_until = 0.0

    @property
    def is_paused(self) -> bool:
        return time.monotonic() < self._paused_until

    @property
    def is_in_trouble(self) -> bool:
        """Whether it was paused, and has taken nothing since."""
        return self._pause_seconds > 0

    def post(self, message_id: str, message: object) -> bool:
        """Posts a message, and returns whether it was taken. During a pause, nothing is sent."""
        if self.is_paused:
            return False
        body = json.dumps(message).encode()
        headers = {"content-type": "application/json"}
        if self._keys:
            headers |= signed_headers(self._keys, message_id, int(time.time()), body)
        try:
            response = self._client.post(self._url, content=body, headers=headers)
        except httpx2.HTTPError as error:
            # The URL may hold a secret, but a transport error's text does not hold the URL.
            log.warning("webhook_failed", message=message_id, cause=repr(error))
            self._pause()
            return False
        if response.is_success:
            self._refusals = self._pause_seconds = 0
        else:
            log.warning("webhook_failed", message=message_id, cause=response.status_code)
            self._refused(response)
        return response.is_success

    def _refused(self, response: httpx2.Response) -> None:
        self._refusals += 1
        status, asked = response.status_code, _seconds_in(response.headers.get("retry-after", ""))
        if status == HTTPStatus.GONE:
            self._pause(math.inf)
        elif asked > 0 or status in _OVERLOADED or self._refusals >= REFUSALS_BEFORE_A_PAUSE:
            self._pause(min(asked, _LONGEST_ASKED_SECONDS))

    def _pause(self, at_least: float = 0) -> None:
        """Pauses twice as long as last time, with jitter. Posts that fail together count once."""
        with self._turn:
            if not self.is_paused:
                self._pause_seconds = min(2 * self._pause_seconds or 1, _LONGEST_PAUSE_SECONDS)
            seconds = max(at_least, self._pause_seconds * random.uniform(0.5, 1))
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)


def next_try(owed_since: datetime, now: datetime) -> datetime:
    # Waiting as long again as it has failed so far doubles the wait, with no counter.
    return now + min(max(now - owed_since, _SHORTEST_WAIT), _LONGEST_WAIT)


def _seconds_in(retry_after: str) -> float:
    """Reads a Retry-After header, which holds seconds or a date. Anything else gives 0."""
    if retry_after.isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return mktime_tz(date) - time.time() if date else 0
