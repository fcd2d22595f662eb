"""Validated values in paths, queries and forms."""

from typing import Annotated

from fastapi import Form, Path, Query

from inkgate.protocol.fields import Identifier

Text = Annotated[Identifier, Form()]
# As a person typed or pasted it. `operations.spelling` finds the id that they meant.
Typed = Annotated[str, Form(max_length=512, pattern=r"^[^\x00]*$")]
RowId = Annotated[int, Path(ge=1, lt=2**63)]
Limit = Annotated[int, Query(ge=1, le=1000)]
# Empty where a search box was left so.
Filter = Annotated[str, Query(max_length=128, pattern=r"^[^\x00]*$")]

PAGE_LENGTH = 50
