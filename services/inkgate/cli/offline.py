"""Commands that judge files with no servers.

The engine is imported inside each command, so that `inkgate --help` starts at once.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inkgate.cli.output import AsJson, report, stderr
from inkgate.errors import Refusal
from inkgate.vocabulary import MAX_REFERENCES, MIN_REFERENCES, MatcherName, Risk

if TYPE_CHECKING:
    from inkgate.rules.finding import Finding
    from inkgate.signature import PreparedScan, Profile

_RECTANGLE = "LEFT,TOP,RIGHT,BOTTOM"

Files = Annotated[list[str], typer.Argument(help="Scans, in any usual image format or PDF.")]
References = Annotated[Path, typer.Option(help="A folder of one person's genuine signatures.")]
Matcher = Annotated[MatcherName | None, typer.Option(help="In place of INKGATE_MATCHER.")]
Field = Annotated[
    str | None,
    typer.Option(metavar=_RECTANGLE, help="Where the signature is, in fractions of the page."),
]
ReferenceField = Annotated[
    str | None, typer.Option(metavar=_RECTANGLE, help="As --field, for the references.")
]
RiskLevel = Annotated[Risk, typer.Option(help="Whose policy decides.")]


def inspect(files: Files, field: Field = None, as_json: AsJson = False) -> None:
    """Say whether scans are usable, and if not, why. Needs no servers."""
    start_readers()
    from inkgate.protocol.fields import parse_field
    from inkgate.runtime.folders import inspect_path

    profile, rectangle = start_engine(), parse_field(field)
    for file in files:
        found = inspect_path(Path(file), rectangle)
        measures = {"slant": found.slant, "quality": found.quality}
        _report(file, found.refusal(profile.slant_limit), measures, as_json)


def compare(
    references: References,
    probes: Files,
    matcher: Matcher = None,
    risk: RiskLevel = Risk.LOW,
    field: Field = None,
    reference_field: ReferenceField = None,
    as_json: AsJson = False,
) -> None:
    """Judge each scan alone against a folder of references. Needs no servers."""
    start_readers()
    from inkgate.protocol.fields import parse_field
    from inkgate.runtime.folders import inspect_path
    from inkgate.signature import Judge, prepare

    profile, rectangle = start_engine(matcher), parse_field(field)
    known = read_references(references, reference_field, profile)
    judge = Judge(known, profile.slant_limit)
    policy = judge.tier(profile).policy(risk_in_force(risk))
    for file in probes:
        found = inspect_path(Path(file), rectangle)
        look = judge.examine(prepare(found, profile.matcher))
        _report(file, look.finding(policy), {"score": look.score}, as_json, place=look.place)


def start_readers() -> None:
    """Before the engine is imported, so that their process imports it at the same time."""
    from inkgate.runtime.reader import readers

    readers()


def start_engine(matcher: MatcherName | None = None, shipped: bool = False) -> "Profile":
    from inkgate.runtime.process import tune_process
    from inkgate.runtime.profile import load_profile
    from inkgate.runtime.settings import Settings

    tune_process()
    return load_profile(Settings(profile=None) if shipped else Settings(), matcher)


def risk_in_force(asked: Risk) -> Risk:
    from inkgate.runtime.settings import Settings

    return Risk.highest(asked, Settings().risk_floor)


def read_references(folder: Path, field: str | None, profile: "Profile") -> list["PreparedScan"]:
    """Those with ink. One that the gate would refuse is used, with a warning."""
    from inkgate.protocol.fields import parse_field
    from inkgate.rules.pages import NAME_THE_FIELD
    from inkgate.runtime.folders import files_in, inspect_path, printable
    from inkgate.signature import prepare, with_print

    references, faults = [], []
    for file in files_in(folder):
        found = inspect_path(file, parse_field(field), sample=True)
        if refusal := found.refusal(profile.slant_limit):
            action = "Using it anyway" if found.ink else "Leaving it out"
            warn(f"the gate refuses reference {printable(file)} ({refusal.reason}). {action}.")
        if found.fault:
            faults.append(found.fault.detail)
        if found.ink:
            references.append(prepare(found, profile.matcher))
        if len(references) > MAX_REFERENCES:
            raise Refusal(f"{folder} holds over {MAX_REFERENCES} references. Take some out.")
    if not references:
        cure = faults[0] if faults else "Put the references directly in it."
        if NAME_THE_FIELD in faults:
            cure = f"{NAME_THE_FIELD} The option is --reference-field."
        raise Refusal(f"{folder} holds no readable signature. {cure}")
    if with_print([ink for each in references if (ink := each.inspection.ink)]):
        raise Refusal(
            f"Some ink repeats exactly among the references in {folder}, so it is print, a stamp "
            "or a copy. Name the signature's field with --reference-field, or use other scans."
        )
    if len(references) < MIN_REFERENCES:
        warn(f"with fewer than {MIN_REFERENCES} references, many genuine probes are referred.")
    return references


def warn(text: str) -> None:
    stderr.print(f"Warning: {text}", style="yellow")


def _report(
    file: str,
    finding: "Finding | None",
    measures: dict[str, float | None],
    as_json: bool,
    **only_in_json: object,
) -> None:
    from inkgate.runtime.folders import printable

    outcome, reason = (finding.outcome, finding.cause) if finding else ("usable", None)
    detail = finding.detail if finding else None
    words = [
        str(finding or outcome),
        *(f"{name} {round(value, 3)}" for name, value in measures.items() if value is not None),
    ]
    text = f"{printable(file)}: {', '.join(words)}" + (f". {detail}" if detail else "")
    fields = {"file": file, "outcome": outcome, "reason": reason, **measures, "detail": detail}
    report(fields | only_in_json, text, as_json)
