"""Every `INKGATE_*` setting. docs/settings.md explains them."""

import os
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import (
    Field,
    FilePath,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SecretsSettingsSource,
    SettingsConfigDict,
)

from inkgate.errors import Outage, Refusal
from inkgate.protocol.fields import describe
from inkgate.protocol.webhooks import keys_in
from inkgate.rules import retention
from inkgate.rules.tries import LOCK_AFTER
from inkgate.vocabulary import MatcherName, Risk

NO_STACK = "Start one with `inkgate up`, or set INKGATE_AMQP_URL and INKGATE_REDIS_URL."


def _data_dir() -> Path:
    default = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share") / "inkgate"
    return Path(os.environ.get("INKGATE_DATA_DIR") or default).expanduser().absolute()


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="INKGATE_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    data_dir: Path = Field(default_factory=_data_dir)
    amqp_url: SecretStr | None = None
    management_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    database_url: SecretStr | None = None
    ca_file: FilePath | None = None
    key_file: Path | None = None
    station_file: Path | None = None
    timeout_seconds: PositiveFloat = 60

    matcher: MatcherName = MatcherName.STROKES
    profile: FilePath | None = None
    slant_limit: PositiveFloat | None = None
    risk_floor: Risk = Risk.MINIMAL  # each station has a floor too, which is low by default
    station_captures_per_minute: PositiveInt = 600
    lock_after: PositiveInt = LOCK_AFTER
    enrolment_minutes: PositiveFloat = 15
    capture_minutes: PositiveFloat = 5
    review_hours: PositiveFloat = 24
    four_eyes: bool = False
    retention_days: PositiveFloat = 30
    learn_after_days: Annotated[float, Field(ge=0, le=3650)] | Literal["off"] = 30
    wording_file: FilePath | None = None

    host: str = "127.0.0.1"
    console_port: int = Field(8470, ge=1, le=65535)
    console_url: str | None = None
    metrics_port: int = Field(0, ge=0, le=65535)
    webhook_url: SecretStr | None = None
    events_url: Literal["off"] | SecretStr | None = Field(None, union_mode="left_to_right")
    webhook_secret: SecretStr | None = Field(None, validate_default=True)
    webhook_ca_file: FilePath | None = None
    webhook_proxy_url: SecretStr | None = None
    silent_hours: PositiveFloat = 24
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    oidc_issuer: str | None = None
    oidc_client_id: str | None = Field(None, validate_default=True)
    oidc_client_secret: SecretStr | None = None
    oidc_ca_file: FilePath | None = None
    oidc_proxy_url: SecretStr | None = None
    oidc_scopes: str = "openid profile"
    oidc_name_claim: str = "preferred_username"
    oidc_roles_claim: str = "roles"
    oidc_sites_claim: str = "sites"
    oidc_operator_role: str = "inkgate-operator"
    oidc_administrator_role: str = "inkgate-administrator"

    def __init__(self, **overrides: Any) -> None:
        try:
            super().__init__(**overrides)
        except ValidationError as error:
            name, _, cause = describe(error).partition(": ")
            raise Refusal(f"INKGATE_{name.upper()}: {cause}") from None

    @field_validator("webhook_secret")
    @classmethod
    def _signs_events(cls, secret: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        if secret:
            keys_in(secret.get_secret_value())
        elif isinstance(info.data.get("events_url"), SecretStr):
            raise ValueError("events are signed, so INKGATE_EVENTS_URL needs this too")
        return secret

    @field_validator("webhook_url", "events_url", "webhook_proxy_url", "oidc_proxy_url")
    @classmethod
    def _is_a_url(cls, url: object) -> object:
        if isinstance(url, SecretStr) and not url.get_secret_value().startswith(
            ("http://", "https://")
        ):
            raise ValueError("must start with https:// or http://")
        return url

    @field_validator("oidc_issuer")
    @classmethod
    def _is_private(cls, issuer: str | None) -> str | None:
        url = urlsplit(issuer or "")
        if issuer and url.scheme != "https" and url.hostname not in ("127.0.0.1", "localhost"):
            raise ValueError("must start with https://, unless the provider is on this machine")
        return issuer

    @field_validator("oidc_client_id")
    @classmethod
    def _required_with_issuer(cls, client: str | None, info: ValidationInfo) -> str | None:
        if info.data.get("oidc_issuer") and not client:
            raise ValueError("INKGATE_OIDC_ISSUER needs this too")
        return client

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """Reads what no variable sets from the data folder, a file to a setting."""
        data_dir = Path(init_settings().get("data_dir") or _data_dir())
        folders = [folder for folder in (data_dir / "secrets", data_dir / "run") if folder.is_dir()]
        files = [SecretsSettingsSource(settings_cls, folders)] if folders else []
        return init_settings, env_settings, *files

    @property
    def learning_wait(self) -> timedelta | None:
        return retention.learning_wait(self.learn_after_days, self.retention_days)

    def url(self, name: Literal["amqp_url", "redis_url"]) -> str:
        url: SecretStr | None = getattr(self, name)
        if url is None:
            raise Outage(f"No stack is running in {self.data_dir}. {NO_STACK}")
        return url.get_secret_value()
