"""What signers are told and what operators are advised, and a site's own words for both."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, Field, ValidationError

from inkgate.errors import Refusal
from inkgate.protocol.fields import describe

Text = Annotated[str, Field(min_length=1)]


class Wording(BaseModel, extra="forbid", frozen=True):
    prompts: dict[str, Text] = {}
    advice: dict[str, Text] = {}

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        """Loads the shipped wording, with whatever the file at `path` says instead."""
        shipped = cls(**tomllib.loads((files(__package__) / "wording.toml").read_text("utf-8")))
        if path is None:
            return shipped
        try:
            own = cls.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
        except ValidationError as error:
            raise Refusal(f"{path}: {describe(error)}") from None
        except ValueError as error:
            raise Refusal(f"{path} is not TOML saved as UTF-8: {error}") from None
        return cls(
            prompts=_merged(f"{path}: [prompts]", shipped.prompts, own.prompts),
            advice=_merged(f"{path}: [advice]", shipped.advice, own.advice),
        )


def _merged(place: str, shipped: dict[str, str], own: dict[str, str]) -> dict[str, str]:
    if unknown := sorted(own.keys() - shipped.keys()):
        raise Refusal(f"{place} has no key {unknown[0]!r}. Its keys are {', '.join(shipped)}.")
    return shipped | own
