"""What Redis holds. Losing it costs some speed and the stations' windows, and nothing else."""

import hashlib
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar, cast

import msgpack
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from inkgate.errors import Refusal
from inkgate.rules.recaptures import QUIET_TIME
from inkgate.runtime.settings import Settings
from inkgate.vocabulary import MatcherName, Purpose

P = ParamSpec("P")
T = TypeVar("T")

# Far more than any call takes, and short enough for a customer not to notice.
_PATIENCE_SECONDS = 0.5
_TEMPLATE_LIFE = timedelta(days=1)
_WINDOW_LIFE = timedelta(days=90)
_FLEET = "inkgate:fleet"
_OPEN_REVIEWS = "inkgate:open-reviews"
# A page asks each second, and a browser slows that in a tab that is out of sight.
_OPEN_SECONDS = 6


def connect(settings: Settings) -> redis.Redis:
    url = settings.url("redis_url")
    tls = {"ssl_ca_certs": settings.ca_file} if url.startswith("rediss:") else {}
    try:
        # One retry replaces a connection that a restart broke. Callers handle real outages.
        return redis.Redis.from_url(
            url,
            socket_timeout=_PATIENCE_SECONDS,
            socket_connect_timeout=_PATIENCE_SECONDS,
            retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)),
            **tls,
        )
    except ValueError as error:
        raise Refusal(f"INKGATE_REDIS_URL: {error}") from None


def hashed_id(subject: str) -> str:
    """Returns a hash that stands for a subject in key names, which cannot be sealed."""
    return hashlib.blake2b(subject.encode(), digest_size=16).hexdigest()


class CachedModel(NamedTuple):
    """A template's sealed model. The record names the current one, so an outdated one is a miss."""

    template_id: str
    sealed: bytes


class Cached(NamedTuple):
    """All that a verification reads from Redis, in one round trip."""

    model: CachedModel | None = None
    recaptures: int | None = None


def _optional(
    method: Callable[Concatenate["Cache", P], T],
) -> Callable[Concatenate["Cache", P], T | None]:
    """Makes a method return None when Redis fails, and at once for as long as Redis is away."""

    def guarded(cache: "Cache", /, *arguments: P.args, **options: P.kwargs) -> T | None:
        if cache.away.locked():
            return None
        try:
            return method(cache, *arguments, **options)
        except redis.RedisError as error:
            # A full Redis answers, and is worth asking again.
            if not isinstance(error, redis.ResponseError) and cache.away.acquire(blocking=False):
                threading.Thread(target=cache.await_return, daemon=True).start()
            return None

    return guarded


class Cache:
    def __init__(self, client: redis.Redis) -> None:
        self._redis = client
        # Held by the thread that waits for Redis to answer again.
        self.away = threading.Lock()

    def check(self) -> None:
        self._redis.ping()

    def answers(self) -> bool:
        with suppress(redis.RedisError):
            return bool(self._redis.ping())
        return False

    def await_return(self) -> None:
        while not self.answers():
            time.sleep(1)
        self.away.release()

    @_optional
    def for_probe(self, subject: str, matcher: MatcherName) -> Cached:
        keys = _model_key(subject, matcher), _recaptures_key(subject, Purpose.VERIFY)
        model, run = cast(list[bytes | None], self._redis.mget(keys))
        return Cached(
            CachedModel(*msgpack.unpackb(model)) if model else None, int(run) if run else None
        )

    @_optional
    def keep_model(self, subject: str, matcher: MatcherName, model: CachedModel) -> None:
        self._redis.set(_model_key(subject, matcher), msgpack.packb(model), ex=_TEMPLATE_LIFE)

    @_optional
    def recaptures(self, subject: str, purpose: Purpose) -> int | None:
        """Returns the unusable captures in a row, or None if the record must be asked."""
        if held := cast(bytes | None, self._redis.get(_recaptures_key(subject, purpose))):
            return int(held)
        return None

    @_optional
    def keep_recaptures(self, subject: str, purpose: Purpose, count: int) -> None:
        self._redis.set(_recaptures_key(subject, purpose), count, ex=QUIET_TIME)

    @_optional
    def end_recaptures(self, subject: str, purpose: Purpose) -> None:
        self._redis.delete(_recaptures_key(subject, purpose))

    @_optional
    def forget(self, subject: str) -> None:
        models = (_model_key(subject, matcher) for matcher in MatcherName)
        self._redis.delete(*models, *(_recaptures_key(subject, each) for each in Purpose))

    @_optional
    def count_capture(self, station: str, seconds: int) -> int:
        """Counts a capture, and returns the station's total in the current period of `seconds`."""
        key, steps = f"inkgate:captures:{station}", self._redis.pipeline()
        steps.set(key, 0, ex=seconds, nx=True)
        steps.incr(key)
        return int(steps.execute()[-1])

    @_optional
    def note_open_review(self, decision_id: str, operator: str) -> None:
        steps = self._redis.pipeline()
        steps.zadd(_OPEN_REVIEWS, {f"{decision_id} {operator}": time.time()})
        steps.zremrangebyscore(_OPEN_REVIEWS, 0, time.time() - _OPEN_SECONDS)
        steps.execute()

    @_optional
    def open_reviews(self) -> list[list[str]]:
        """Returns pairs of a decision's id and an operator who has its page open."""
        fresh = self._redis.zrangebyscore(_OPEN_REVIEWS, time.time() - _OPEN_SECONDS, "+inf")
        return [each.decode().split(" ", 1) for each in cast(list[bytes], fresh)]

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


def _model_key(subject: str, matcher: MatcherName) -> str:
    return f"inkgate:template:{hashed_id(subject)}:{matcher}"


def _recaptures_key(subject: str, purpose: Purpose) -> str:
    return f"inkgate:recaptures:{hashed_id(subject)}:{purpose}"
