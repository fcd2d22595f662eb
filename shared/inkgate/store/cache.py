"""What Redis holds. Losing it costs some speed and the stations' windows, and nothing else."""

import hashlib
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple, cast

import msgpack
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from inkgate.errors import Refusal
from inkgate.rules.recaptures import QUIET_TIME
from inkgate.runtime.settings import Settings
from inkgate.vocabulary import MatcherName, Purpose

_TEMPLATE_LIFE = timedelta(days=1)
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


class CachedModel(NamedTuple):
    """The record says which template is in force, so an outdated entry is only a miss."""

    template_id: str
    sealed: bytes


class Cache:
    def __init__(self, client: redis.Redis) -> None:
        self._redis = client

    def check(self) -> None:
        self._redis.ping()

    def model(self, subject: str, matcher: MatcherName) -> CachedModel | None:
        with _optional():
            if held := cast(bytes | None, self._redis.get(_model_key(subject, matcher))):
                return CachedModel(*msgpack.unpackb(held))
        return None

    def keep_model(self, subject: str, matcher: MatcherName, model: CachedModel) -> None:
        with _optional():
            self._redis.set(_model_key(subject, matcher), msgpack.packb(model), ex=_TEMPLATE_LIFE)

    def recaptures(self, subject: str, purpose: Purpose) -> int | None:
        """Unusable captures in a row. With None, the record must be asked."""
        with _optional():
            if held := cast(bytes | None, self._redis.get(_recaptures_key(subject, purpose))):
                return int(held)
        return None

    def keep_recaptures(self, subject: str, purpose: Purpose, count: int) -> None:
        with _optional():
            self._redis.set(_recaptures_key(subject, purpose), count, ex=QUIET_TIME)

    def end_recaptures(self, subject: str, purpose: Purpose) -> None:
        with _optional():
            self._redis.delete(_recaptures_key(subject, purpose))

    def forget(self, subject: str) -> None:
        models = (_model_key(subject, matcher) for matcher in MatcherName)
        with _optional():
            self._redis.delete(*models, *(_recaptures_key(subject, each) for each in Purpose))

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


def _optional() -> suppress:
    """Verdicts go on without Redis, from the record."""
    return suppress(redis.RedisError)


def _model_key(subject: str, matcher: MatcherName) -> str:
    return f"inkgate:template:{blind(subject)}:{matcher}"


def _recaptures_key(subject: str, purpose: Purpose) -> str:
    return f"inkgate:recaptures:{blind(subject)}:{purpose}"
