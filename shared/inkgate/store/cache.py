"""What Redis holds. Losing all of it costs some speed and some counts, and nothing else."""

import hashlib
from datetime import timedelta
from typing import cast

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from inkgate.errors import Refusal
from inkgate.runtime.settings import Settings
from inkgate.vocabulary import MatcherName, Purpose

_TEMPLATE_LIFE = timedelta(days=1)
_QUIET_TIME = timedelta(minutes=10)
# As long as a capture can wait among the dead letters.
_ERASURE_MEMORY = timedelta(days=1)
_WINDOW_LIFE = timedelta(days=90)
_FLEET = "inkgate:fleet"


def connect(settings: Settings) -> redis.Redis:
    url = settings.url("redis_url")
    tls = {"ssl_ca_certs": settings.ca_file} if url.startswith("rediss:") else {}
    try:
        # One retry replaces a connection that a restart broke. Callers handle real outages.
        return redis.Redis.from_url(
            url, socket_timeout=5, socket_connect_timeout=5, retry=Retry(NoBackoff(), 1), **tls
        )
    except ValueError as error:
        raise Refusal(f"INKGATE_REDIS_URL: {error}") from None


def blind(subject: str) -> str:
    """Stands for a subject in key names, which cannot be sealed."""
    return hashlib.blake2b(subject.encode(), digest_size=16).hexdigest()


class Cache:
    def __init__(self, client: redis.Redis) -> None:
        self._redis = client

    def check(self) -> None:
        self._redis.ping()

    def model(self, template_id: str, matcher: MatcherName) -> bytes | None:
        return cast(bytes | None, self._redis.get(_model_key(template_id, matcher)))

    def keep_model(self, template_id: str, matcher: MatcherName, sealed: bytes) -> None:
        self._redis.set(_model_key(template_id, matcher), sealed, ex=_TEMPLATE_LIFE)

    def drop_template(self, template_id: str) -> None:
        self._redis.delete(*(_model_key(template_id, matcher) for matcher in MatcherName))

    def count_recapture(self, subject: str, purpose: Purpose, capture_key: str) -> int:
        """Unusable captures in a row. They form a set, so a redelivery adds nothing."""
        key = _recaptures_key(subject, purpose)
        steps = self._redis.pipeline()
        steps.sadd(key, capture_key)
        steps.expire(key, _QUIET_TIME)
        steps.scard(key)
        return int(steps.execute()[-1])

    def end_recaptures(self, subject: str, *purposes: Purpose) -> None:
        self._redis.delete(*(_recaptures_key(subject, purpose) for purpose in purposes))

    def note_erasure(self, subject: str) -> None:
        self._redis.set(f"inkgate:erased:{blind(subject)}", b"", ex=_ERASURE_MEMORY)

    def was_just_erased(self, subject: str) -> bool:
        return bool(self._redis.exists(f"inkgate:erased:{blind(subject)}"))

    def window(self, station: str) -> bytes | None:
        return cast(bytes | None, self._redis.get(f"inkgate:window:{station}"))

    def fleet_norms(self) -> list[bytes]:
        return cast(list[bytes], self._redis.lrange(_FLEET, 0, -1))

    def add_fleet_norms(self, entries: list[bytes], limit: int) -> None:
        if entries:
            self._redis.lpush(_FLEET, *entries)
            self._redis.ltrim(_FLEET, 0, limit - 1)

    def keep_window(self, station: str, window: bytes) -> None:
        self._redis.set(f"inkgate:window:{station}", window, ex=_WINDOW_LIFE)


def _model_key(template_id: str, matcher: MatcherName) -> str:
    return f"inkgate:template:{template_id}:{matcher}"


def _recaptures_key(subject: str, purpose: Purpose) -> str:
    return f"inkgate:recaptures:{blind(subject)}:{purpose}"
