"""The servers' generated passwords, and RabbitMQ's first accounts."""

import base64
import hashlib
import json
import os
from functools import partial
from pathlib import Path
from secrets import token_hex
from typing import Self

from pydantic import BaseModel, Field

from inkgate.runtime.files import write_private

SERVICES_ACCOUNT = "inkgate"
ADMIN_ACCOUNT = "inkgate-admin"

_new_password = partial(token_hex, 24)


class Passwords(BaseModel, frozen=True):
    broker: str = Field(default_factory=_new_password)
    broker_admin: str = Field(default_factory=_new_password)
    redis: str = Field(default_factory=_new_password)
    database: str = Field(default_factory=_new_password)

    @classmethod
    def kept_in(cls, folder: Path) -> Self:
        file = folder / "passwords.json"
        if not file.exists():
            write_private(file, cls().model_dump_json())
        return cls.model_validate_json(file.read_text())

    def broker_definitions(self) -> str:
        """Returns RabbitMQ's first accounts. A broker that starts with these makes no `guest`."""
        everything = {"vhost": "/", "configure": ".*", "write": ".*", "read": ".*"}
        users = [
            _user(SERVICES_ACCOUNT, self.broker, []),
            _user(ADMIN_ACCOUNT, self.broker_admin, ["administrator"]),
        ]
        permissions = [{"user": user["name"], **everything} for user in users]
        return json.dumps({"vhosts": [{"name": "/"}], "users": users, "permissions": permissions})


def _user(name: str, password: str, tags: list[str]) -> dict[str, object]:
    salt = os.urandom(4)
    salted = salt + hashlib.sha256(salt + password.encode()).digest()
    return {
        "name": name,
        "password_hash": base64.b64encode(salted).decode(),
        "hashing_algorithm": "rabbit_password_hashing_sha256",
        "tags": tags,
    }
