"""The one file that `inkgate station add` writes and a station loads."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError

from inkgate.errors import Refusal
from inkgate.protocol.fields import describe


class StationFile(BaseModel, frozen=True, hide_input_in_errors=True):
    station: str
    urls: list[str] = Field(min_length=1, repr=False)
    ca: str | None = None
    key: str | None = Field(None, pattern="^[0-9a-f]{64}$")

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_text("utf-8-sig"))
        except ValidationError as error:
            raise Refusal(f"{path} is not a station file: {describe(error)}") from None
        except (OSError, UnicodeDecodeError) as error:
            raise Refusal(f"The station file {path} cannot be read: {error}") from None
