"""The bank's OpenID provider: the authorisation code flow, with PKCE."""

import hmac
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx2
import structlog
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth

from inkgate.errors import Forbidden, Outage
from inkgate.operations.access.sign_on import missing_claims
from inkgate.operations.upkeep.status import console_url
from inkgate.runtime.settings import Settings

CALLBACK = "/sign-on/callback"
START_AGAIN = "This sign-on has expired, or began in another browser. Start again."

log = structlog.get_logger()


class Provider:
    """A client for one step of a sign-on, so that each sees the provider's present keys."""

    def __init__(self, settings: Settings) -> None:
        self._settings, proxy = settings, settings.oidc_proxy_url
        self._issuer, secret = str(settings.oidc_issuer), settings.oidc_client_secret
        self._callback = console_url(settings).rstrip("/") + CALLBACK
        self._client = OAuth().register(
            "provider",
            client_id=settings.oidc_client_id,
            client_secret=secret and secret.get_secret_value(),
            server_metadata_url=f"{self._issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(["openid", *settings.oidc_scopes.split()])),
                "code_challenge_method": "S256",
                "verify": ssl.create_default_context(cafile=settings.oidc_ca_file),
                "timeout": 10,
                "trust_env": False,
                "proxy": proxy and proxy.get_secret_value(),
            },
        )

    async def begin(self) -> tuple[str, dict[str, str]]:
        """Returns where to send the browser, and the secrets that it must bring back."""
        with _failures():
            begun = await self._client.create_authorization_url(self._callback)
        return begun["url"], {name: begun[name] for name in ("state", "nonce", "code_verifier")}

    async def claims(self, secrets: Mapping[str, str], state: str, code: str) -> dict[str, Any]:
        """Returns the ID token's claims, once signature, issuer, audience, time and nonce pass."""
        kept = [secrets.get(name) for name in ("state", "nonce", "code_verifier")]
        if not all(kept) or not hmac.compare_digest(secrets["state"].encode(), state.encode()):
            raise Forbidden(START_AGAIN)
        with _failures():
            token = await self._client.fetch_access_token(
                self._callback, code=code, code_verifier=secrets["code_verifier"]
            )
            issuers = [self._issuer, self._issuer.rstrip("/"), f"{self._issuer}/"]
            token["userinfo"] = claims = await self._client.parse_id_token(
                token, secrets["nonce"], {"iss": {"essential": True, "values": issuers}}
            )
            if claims is None:
                raise Forbidden("The provider gave no ID token.")
        # A provider may keep all but `sub` for UserInfo, but AD FS and Entra often refuse the call.
        missing = missing_claims(self._settings, claims)
        if missing and "userinfo_endpoint" in self._client.server_metadata:
            try:
                return {**await self._client.userinfo(token=token), **claims}
            except (AuthlibBaseError, httpx2.HTTPError, ValueError) as error:
                log.warning("userinfo_failed", missing=missing, cause=repr(error))
        return dict(claims)


@contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except AuthlibBaseError as error:
        log.warning("sign_on_refused", cause=str(error))
        raise Forbidden(f"The sign-on was not accepted ({error.error}). Start again.") from None
    except (httpx2.HTTPError, ValueError) as error:
        log.warning("sign_on_failed", cause=repr(error))
        raise Outage("The sign-on provider cannot be used just now. See the log.") from None
