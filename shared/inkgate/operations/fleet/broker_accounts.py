"""Stations' accounts, through RabbitMQ's management API."""

import ssl
from urllib.parse import quote

import httpx2

from inkgate.errors import Outage, Refusal
from inkgate.protocol.topology import REPLY_QUEUE_LIMITS, REPLY_QUEUES, station_permissions
from inkgate.runtime.broker import Broker
from inkgate.runtime.settings import Settings

# Room for several commands at once, but not for one station to use up the broker.
_LIMITS = {"max-connections": 32, "max-channels": 64}


def create_account(settings: Settings, station: str, password: str) -> None:
    broker = Broker.of(settings)
    host = broker.parameters(broker.urls[0]).virtual_host
    if station == broker.account or _belongs_to_another(settings, station, host):
        raise Refusal(f"{station} is one of the broker's own accounts. Choose another name.")
    limit_reply_queues(settings)
    _request(settings, "PUT", "users", station, body={"password": password, "tags": ""})
    _request(settings, "PUT", "permissions", host, station, body=station_permissions(station))
    for limit, value in _LIMITS.items():
        _request(settings, "PUT", "user-limits", station, limit, body={"value": value})


def limit_reply_queues(settings: Settings) -> None:
    """Sets an operator policy, which holds however a station declares its reply queue."""
    broker = Broker.of(settings)
    host = broker.parameters(broker.urls[0]).virtual_host
    policy = {"pattern": REPLY_QUEUES, "apply-to": "queues", "definition": REPLY_QUEUE_LIMITS}
    _request(settings, "PUT", "operator-policies", host, "inkgate-replies", body=policy)


def delete_account(settings: Settings, station: str) -> None:
    """Deletes a station's account. RabbitMQ closes its open connections as well."""
    _request(settings, "DELETE", "users", station)


def _belongs_to_another(settings: Settings, name: str, host: str) -> bool:
    """Whether an account of this name exists, other than one left by an earlier station."""
    account = _request(settings, "GET", "users", name)
    if not account.is_success:
        return False
    own = {"user": name, "vhost": host, **station_permissions(name)}
    granted = _request(settings, "GET", "users", name, "permissions").json()
    return bool(account.json()["tags"]) or granted not in ([], [own])


def _request(settings: Settings, method: str, *path: str, body: object = None) -> httpx2.Response:
    if settings.management_url is None:
        raise Refusal(
            "Stations' accounts are made through RabbitMQ's management API. "
            "Set INKGATE_MANAGEMENT_URL, or start a stack with `inkgate up`."
        )
    base = settings.management_url.get_secret_value().rstrip("/")
    # Dots are escaped too, so that a name such as ".." stays a name.
    steps = "/".join(quote(step, safe="").replace(".", "%2E") for step in path)
    trust = ssl.create_default_context(cafile=settings.ca_file)
    try:
        response = httpx2.request(
            method, f"{base}/api/{steps}", json=body, verify=trust, trust_env=False, timeout=15
        )
    except httpx2.TransportError as error:
        raise Outage(f"RabbitMQ's management API does not answer ({error}).") from None
    if response.is_error and not (response.status_code == 404 and method != "PUT"):
        raise Refusal(f"RabbitMQ's management API answered {response.status_code}: {response.text}")
    return response
