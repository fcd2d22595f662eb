"""After a restore: repeating the erasures, revocations, disputes and holds since the backup."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy import delete, func, select, union
from sqlalchemy.orm import defer, make_transient

from inkgate.errors import Refusal
from inkgate.operations.actor import Actor
from inkgate.operations.reviewing.attesting import dispute_within
from inkgate.operations.subjects.erasure import HISTORY, erase_within
from inkgate.operations.subjects.references import remove_within
from inkgate.store import schema
from inkgate.store.revocations import Revoked, digester, journal_of, name_of, read_journal
from inkgate.store.tables import (
    Decision,
    Hold,
    Operator,
    RegisteredStation,
    Revocation,
    Signature,
    StoredVisit,
    Subject,
    Token,
)
from inkgate.store.vault import WrongKey
from inkgate.store.work import Work
from inkgate.vocabulary import Origin, Purpose

_NOTE = "Placed again by a restore. Its note was lost with the database."

# Says whether something of a kind and a name was revoked since the backup.
IsRevoked = Callable[[Revoked, str], bool]


@dataclass
class SinceBackup:
    """What the journal, and the store that a restore replaces, know."""

    journal: list[Revocation] | None
    store: str | None = None  # tells one store from another
    revocations: list[Revocation] = field(default_factory=list)
    # Version 0.2.0 noted neither of these in its journal.
    disputed: set[str] = field(default_factory=set)
    holds: list[Hold] = field(default_factory=list)


def known_before_restoring(work: Work) -> SinceBackup:
    journal = journal_of(work)
    known = SinceBackup(read_journal(journal) if journal.exists() else None)
    if schema.revision(work.connection) in schema.REVISIONS:
        schema.migrate(work.connection)
        with suppress(WrongKey):
            known.store = _identity(work)
        known.revocations = list(work.sql.scalars(select(Revocation)))
        known.disputed = set(work.sql.scalars(select(StoredVisit.id).where(StoredVisit.disputed)))
        known.holds = list(work.sql.scalars(select(Hold)))
        for row in (*known.revocations, *known.holds):
            make_transient(row)  # so that it can be added to the restored store
        work.sql.expunge_all()
    return known


def repeat_since_backup(
    work: Work, actor: Actor, known: SinceBackup, without_journal: bool
) -> None:
    """Does again what was done since the backup. Refuses if nothing tells what that was."""
    same_store = known.store == _identity(work)
    if not same_store and known.journal is None and not without_journal:
        raise Refusal(
            f"There is no journal at {journal_of(work)}, so this restore cannot repeat the "
            "erasures, revocations, disputes, removed references and holds made since the backup. "
            "Put the journal there, or add --without-journal and repeat them yourself.",
            "no_journal",
        )
    if not same_store:
        known = SinceBackup(known.journal)
    # Those that the backup has are in force in it, and a name may since be someone else's.
    in_backup = set(work.sql.scalars(select(Revocation.id)))
    noted = {each.id: each for each in [*(known.journal or ()), *known.revocations]}
    new = [each for each in noted.values() if each.id not in in_backup]
    work.sql.add_all(new)
    digests, digest = {each.digest for each in new}, digester(work)

    def since(kind: Revoked, name: str) -> bool:
        disputed = kind is Revoked.VISIT and name in known.disputed
        return disputed or digest(kind, name) in digests

    if new or known.disputed or known.holds:
        _revoke_access(work, actor, since)
        _erase(work, actor, since)
        _take_back_references(work, actor, since)
        _hold(work, actor, since, [*known.holds, *_held(work, actor, new)])


def _identity(work: Work) -> str:
    return digester(work)(Revoked.SUBJECT, "")


def _revoke_access(work: Work, actor: Actor, since: IsRevoked) -> None:
    for station in work.sql.scalars(select(RegisteredStation)).all():
        if since(Revoked.STATION, station.name):
            station.revoked = True
            work.sql.execute(delete(Token).filter_by(station=station.name))
            work.audit(actor.name, "revoked a station", detail=station.name)
    for token in work.sql.scalars(select(Token)).all():
        if since(Revoked.TOKEN, token.secret_hash):
            work.sql.delete(token)
            work.audit(actor.name, "revoked a token", detail=token.name)
    for operator in work.sql.scalars(select(Operator)).all():
        if since(Revoked.OPERATOR, operator.name):
            work.sql.delete(operator)
            work.audit(actor.name, "removed an operator", detail=operator.name)


def _subjects(work: Work) -> list[str]:
    return list(filter(None, work.sql.scalars(union(*map(select, (Subject.id, *HISTORY))))))


def _erase(work: Work, actor: Actor, since: IsRevoked) -> None:
    for subject in _subjects(work):
        if since(Revoked.SUBJECT, subject):
            erase_within(work, actor, subject)


def _take_back_references(work: Work, actor: Actor, since: IsRevoked) -> None:
    """Repeats disputes, and then other removals."""
    visits = select(func.coalesce(Decision.visit_id, Decision.id), Decision.id)
    visits = visits.where(Decision.purpose == Purpose.VERIFY).execution_options(yield_per=10_000)
    ids = {visit: id_ for visit, id_ in work.sql.execute(visits) if since(Revoked.VISIT, visit)}
    for decision_id in ids.values():
        dispute_within(work, actor, work.sql.get_one(Decision, decision_id), noted=True)
    originals = Origin.SAMPLE, Origin.ENROLLED, Origin.IMPORTED
    present = select(Signature).options(defer(Signature.sealed_ink))
    present = present.where(Signature.origin.not_in(originals), Signature.last_version.is_(None))
    for reference in work.sql.scalars(present).all():
        if since(Revoked.REFERENCE, name_of(reference)):
            remove_within(work, actor, work.sql.get_one(Subject, reference.subject), reference)


def _held(work: Work, actor: Actor, new: list[Revocation]) -> list[Hold]:
    """Returns the holds among the journal's new entries, by trying each name in the record."""
    digest, entries = digester(work), defaultdict(list)
    for entry in new:
        entries[entry.digest].append(entry)
    transactions = work.sql.scalars(select(Decision.transaction).distinct())
    return [
        Hold(id=entry.id, at=entry.at, placed_by=actor.name, note=_NOTE, **{column: name})
        for kind, column, names in (
            (Revoked.HELD_SUBJECT, "subject", _subjects(work)),
            (Revoked.HELD_TRANSACTION, "transaction", filter(None, transactions)),
        )
        for name in names
        for entry in entries.get(digest(kind, name), ())
    ]


def _hold(work: Work, actor: Actor, since: IsRevoked, placed: list[Hold]) -> None:
    for hold in placed:
        # One that was released may name someone who has been erased since.
        if not since(Revoked.HOLD, hold.id) and not work.sql.get(Hold, hold.id):
            work.sql.add(hold)
            work.audit(actor.name, "placed a hold", hold.subject, hold.transaction)
    for hold in work.sql.scalars(select(Hold)).all():
        if since(Revoked.HOLD, hold.id):
            work.sql.delete(hold)
            work.audit(actor.name, "released a hold", hold.subject, hold.transaction)
