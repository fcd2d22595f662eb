"""After a restore: the erasures and revocations that were made since the backup."""

from collections.abc import Iterable

from sqlalchemy import delete, select, union

from inkgate.operations.actor import Actor
from inkgate.operations.subjects import HISTORY, erase_within
from inkgate.store.revocations import Revoked, digester
from inkgate.store.tables import Operator, RegisteredStation, Revocation, Subject, Token
from inkgate.store.work import Work


def revoke_again(work: Work, actor: Actor, known: Iterable[Revocation]) -> None:
    """Those that the backup has are in force in it, and a name may since be someone else's."""
    in_backup = set(work.sql.scalars(select(Revocation.id)))
    since = [each for each in known if each.id not in in_backup]
    if not since:
        return
    work.sql.add_all(since)
    digests, digest = {each.digest for each in since}, digester(work)

    for subject in work.sql.scalars(union(*map(select, (Subject.id, *HISTORY)))).all():
        if subject and digest(Revoked.SUBJECT, subject) in digests:
            erase_within(work, actor, subject)
    for station in work.sql.scalars(select(RegisteredStation)).all():
        if digest(Revoked.STATION, station.name) in digests:
            station.revoked = True
            work.sql.execute(delete(Token).filter_by(station=station.name))
            work.audit(actor.name, "revoked a station", detail=station.name)
    for token in work.sql.scalars(select(Token)).all():
        if digest(Revoked.TOKEN, token.secret_hash) in digests:
            work.sql.delete(token)
            work.audit(actor.name, "revoked a token", detail=token.name)
    for operator in work.sql.scalars(select(Operator)).all():
        if digest(Revoked.OPERATOR, operator.name) in digests:
            work.sql.delete(operator)
            work.audit(actor.name, "removed an operator", detail=operator.name)
