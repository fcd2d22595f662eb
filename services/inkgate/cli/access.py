"""Commands that let stations, operators and host systems in, and shut them out."""

from pathlib import Path
from typing import Annotated

import typer

from inkgate.cli import context
from inkgate.cli.capturing import StationPath, report_reply
from inkgate.cli.offline import Field
from inkgate.cli.output import AsJson, report, report_rows, stderr
from inkgate.errors import Refusal
from inkgate.vocabulary import DEFAULT_SITE, Risk, Scope

station = typer.Typer(name="station", help="Scanner stations.", no_args_is_help=True)
operator = typer.Typer(name="operator", help="Logins for the console.", no_args_is_help=True)
token = typer.Typer(name="token", help="Tokens for the HTTP API.", no_args_is_help=True)

_UNLIMITED = "Never limit or slow it."
_UNATTENDED = "Nobody can sign again there, as at a cheque sorter."
_SHADOW = "Record its captures for a pilot, and decide nothing."


@station.command("add")
def add_station(
    command: typer.Context,
    name: str,
    site: Annotated[str, typer.Option(help="Whose operators get its alerts.")] = DEFAULT_SITE,
    risk_floor: Annotated[Risk, typer.Option(help="The least risk it may claim.")] = Risk.LOW,
    field: Field = None,
    addresses: Annotated[
        list[str] | None,
        typer.Option("--address", metavar="HOST:PORT", help="A broker, as the station reaches it."),
    ] = None,
    unlimited: Annotated[bool, typer.Option("--unlimited", help=_UNLIMITED)] = False,
    unattended: Annotated[bool, typer.Option("--unattended", help=_UNATTENDED)] = False,
    shadow: Annotated[bool, typer.Option("--shadow", help=_SHADOW)] = False,
    output: Annotated[
        Path | None,
        typer.Option(help="Where to write its file; - prints it.", show_default="NAME.json"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a broker account, and write the one file that the station needs."""
    from urllib.parse import quote

    from inkgate.operations.fleet import stations
    from inkgate.runtime.files import write_private

    path = output or Path(f"{quote(name, safe='')}.json")
    if str(path) != "-" and (path.exists() or not path.parent.is_dir()):
        raise Refusal(f"{path} exists, or its folder does not. Name a new file with --output.")
    settings = stations.StationSettings.model_validate(command.params)  # the options, by name
    file = stations.add_station(context.store(), context.actor(), name, settings, addresses or [])
    if str(path) == "-":
        print(file.model_dump_json())
        return
    write_private(path, file.model_dump_json(indent=2))
    text = f"Added {name}. Take {path} to the station, and keep no copy: it holds the password."
    report({"station": name, "site": site, "file": path.absolute()}, text, as_json)


@station.command("change")
def change_station(
    command: typer.Context,
    name: str,
    site: Annotated[str | None, typer.Option(help="Whose operators get its alerts.")] = None,
    risk_floor: Annotated[Risk | None, typer.Option(help="The least risk it may claim.")] = None,
    field: Field = None,
    unlimited: Annotated[
        bool | None, typer.Option("--unlimited/--limited", help=_UNLIMITED)
    ] = None,
    unattended: Annotated[
        bool | None, typer.Option("--unattended/--attended", help=_UNATTENDED)
    ] = None,
    shadow: Annotated[bool | None, typer.Option("--shadow/--no-shadow", help=_SHADOW)] = None,
    as_json: AsJson = False,
) -> None:
    """Change a station's settings. Its file keeps working. An empty --field takes that away."""
    from inkgate.operations.fleet import stations

    settings = stations.StationSettings.model_validate(command.params)  # the options, by name
    changed = stations.change_station(context.store(), context.actor(), name, settings)
    report(changed.model_dump(), f"{name} is at {changed.site}, with the settings given.", as_json)


@station.command("list")
def list_stations(as_json: AsJson = False) -> None:
    """List stations."""
    from inkgate.operations.fleet import stations

    rows = (each.model_dump() for each in stations.list_stations(context.store(), context.actor()))
    columns = [name for name in stations.StationView.model_fields if name != "unlimited"]
    report_rows(rows, columns, "No stations.", as_json)


@station.command("revoke")
def revoke_station(name: str, as_json: AsJson = False) -> None:
    """Delete a station's account and tokens, and cut its open connections."""
    from inkgate.operations.fleet import stations

    stations.revoke_station(context.store(), context.actor(), name)
    report({"station": name, "revoked": True}, f"Revoked {name}.", as_json)


@station.command("watch")
def watch(
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False, writable=True)],
    station_file: StationPath = None,
    as_json: AsJson = False,
) -> None:
    """Submit each scan that appears in a folder, and write its outcome beside it.

    Save scans as verify/SUBJECT/ANY.png or verify__SUBJECT__ANY.png, and likewise for enrol.
    """
    from inkgate.station.watch import FolderWatch

    with context.station(station_file) as client:
        stderr.print(f"Watching {folder}. Ctrl-C stops it.")
        for file, reply in FolderWatch(folder, client, stderr.print).forever():
            report_reply(str(file), reply, as_json)


@operator.command("add")
def add_operator(
    name: str,
    sites: Annotated[list[str] | None, typer.Option("--site", help="Once for each site.")] = None,
    administrator: Annotated[bool, typer.Option("--administrator", help="Of all sites.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add an operator, and show their password once."""
    from inkgate.operations.access import operators
    from inkgate.store.tables import Role

    role = Role.ADMINISTRATOR if administrator else Role.OPERATOR
    sites = [] if administrator else sites or [DEFAULT_SITE]
    password = operators.add_operator(context.store(), context.actor(), name, role, sites)
    _show_password(name, password, as_json)


@operator.command("list")
def list_operators(as_json: AsJson = False) -> None:
    """List operators."""
    from inkgate.operations.access import operators

    rows = (each.model_dump() for each in operators.list_operators(context.store()))
    report_rows(rows, ["name", "role", "sites"], "No operators.", as_json)


@operator.command("reset")
def reset_password(name: str, as_json: AsJson = False) -> None:
    """Give an operator a new password, and end their logins."""
    from inkgate.operations.access import operators

    _show_password(name, operators.reset_password(context.store(), context.actor(), name), as_json)


@operator.command("remove")
def remove_operator(name: str, as_json: AsJson = False) -> None:
    """Remove an operator, and end their logins."""
    from inkgate.operations.access import operators

    operators.remove_operator(context.store(), context.actor(), name)
    report({"name": name, "removed": True}, f"Removed {name}.", as_json)


@token.command("add")
def add_token(
    name: str,
    scopes: Annotated[list[Scope], typer.Option("--scope", help="Once for each scope.")],
    station: Annotated[str | None, typer.Option(help="For captures: whose they are.")] = None,
    sites: Annotated[
        list[str] | None, typer.Option("--site", help="Once for each site.", show_default="all")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a token, and show it once."""
    from inkgate.operations.access import tokens

    secret = tokens.add_token(context.store(), context.actor(), name, scopes, station, sites or [])
    report({"name": name, "token": secret}, secret, as_json)


@token.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List tokens."""
    from inkgate.operations.access import tokens

    rows = (each.model_dump() for each in tokens.list_tokens(context.store()))
    report_rows(rows, ["name", "scopes", "station", "sites", "created_at"], "No tokens.", as_json)


@token.command("revoke")
def revoke_token(name: str, as_json: AsJson = False) -> None:
    """Revoke a token, with effect from the next request."""
    from inkgate.operations.access import tokens

    tokens.revoke_token(context.store(), context.actor(), name)
    report({"name": name, "revoked": True}, f"Revoked {name}.", as_json)


def _show_password(name: str, password: str, as_json: bool) -> None:
    text = f"The password for {name}, shown only this once: {password}"
    report({"name": name, "password": password}, text, as_json)
