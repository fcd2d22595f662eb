"""Tells the alerts exchange and the webhook of each change in an alert's state, at least once."""

from datetime import datetime, timedelta

import httpx
import structlog
from sqlalchemy import select, update

from inkgate.protocol.messages import AlertNotice
from inkgate.protocol.topology import announce
from inkgate.runtime.link import Link
from inkgate.store.tables import Alert
from inkgate.store.work import Store

_BATCH = 100
_RETRY_FOR = timedelta(days=1)
_SHORTEST_PAUSE = timedelta(seconds=1)
_LONGEST_PAUSE = timedelta(minutes=5)

log = structlog.get_logger()


def announce_changes(store: Store, link: Link) -> None:
    with store.read() as work:
        due = select(Alert).where(Alert.announce_at <= work.now)
        owed = work.sql.scalars(due.order_by(Alert.announce_at).limit(_BATCH)).all()
    for alert in owed:
        # A listener's full queue can make the broker refuse it.
        taken = link.publish_now(announce(AlertNotice.model_validate(alert)))
        if not taken:
            log.warning("notice_refused", alert=alert.id)
        unchanged = update(Alert).where(
            Alert.id == alert.id, Alert.announce_at == alert.announce_at
        )
        with store.write() as work:
            work.sql.execute(unchanged.values(announce_at=_next_try(alert, taken, work.now)))


def call_webhook(store: Store, client: httpx.Client, url: str) -> None:
    with store.read() as work:
        due = select(Alert).where(
            Alert.webhook_due_at <= work.now, Alert.updated_at > work.now - _RETRY_FOR
        )
        owed = work.sql.scalars(due.order_by(Alert.webhook_due_at).limit(_BATCH)).all()
    for alert in owed:
        taken = _post(client, url, AlertNotice.model_validate(alert))
        unchanged = update(Alert).where(
            Alert.id == alert.id, Alert.webhook_due_at == alert.webhook_due_at
        )
        with store.write() as work:
            work.sql.execute(unchanged.values(webhook_due_at=_next_try(alert, taken, work.now)))


def _next_try(alert: Alert, taken: bool, now: datetime) -> datetime | None:
    failed_for = now - alert.updated_at
    if taken or failed_for > _RETRY_FOR:
        return None
    # Waiting as long again as it has failed so far doubles the pause, with no counter.
    return now + min(max(failed_for, _SHORTEST_PAUSE), _LONGEST_PAUSE)


def _post(client: httpx.Client, url: str, notice: AlertNotice) -> bool:
    # The URL may hold a secret, so neither it nor an error's text is logged.
    try:
        response = client.post(url, json=notice.model_dump(mode="json"))
    except httpx.HTTPError as error:
        log.warning("webhook_failed", alert=notice.id, cause=type(error).__name__)
        return False
    if not response.is_success:
        log.warning("webhook_failed", alert=notice.id, cause=response.status_code)
    return response.is_success
