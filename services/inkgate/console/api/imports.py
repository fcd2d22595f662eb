"""Enrolling from an archive."""

from typing import Annotated

from anyio import Lock, to_thread
from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from inkgate.console.api.access import ForImports
from inkgate.console.api.captures import ONE_FILE
from inkgate.console.context import ContextOf
from inkgate.operations.enrolling.archives import in_zip
from inkgate.operations.enrolling.importing import Import, Imported, unassigned_files
from inkgate.protocol.fields import Identifier

router = APIRouter()

# Each unpacks its files in memory.
_ONE_AT_A_TIME = Lock()


class ImportOptions(BaseModel):
    dry_run: bool = False
    add: bool = Field(False, description="To the references of those who are enrolled already.")
    replace: bool = False
    include_erased: bool = Field(False, description="Enrol ids that were erased, too.")
    operator: Identifier | None = Field(None, description="Who asks, for the rule of four eyes.")


@router.post("/imports", openapi_extra={"requestBody": ONE_FILE})
async def import_archive(
    caller: ForImports,
    context: ContextOf,
    request: Request,
    options: Annotated[ImportOptions, Query()],
) -> list[Imported]:
    """The body is a ZIP file of scans, with a manifest.csv at its top. It is safe to repeat."""
    job = Import(caller.store, caller.actor, context.profile, [None], **vars(options))

    def run(body: bytes) -> list[Imported]:
        archive = in_zip(body)
        taken = [job.take(*subject) for subject in archive.subjects.items()]
        return taken + unassigned_files(archive)

    # The turn comes after the upload, so that a stalled one holds up no other.
    async with context.archive_in(request) as body, _ONE_AT_A_TIME:
        return await to_thread.run_sync(run, body)
