"""A probe against a subject's template and earlier probes. It needs no lock."""

from inkgate.protocol.messages import Usable
from inkgate.signature import Choice, Ink, Scan, search
from inkgate.store.cache import CachedModel
from inkgate.store.tables import Subject
from inkgate.store.work import Work
from inkgate.templates.building import load_model
from inkgate.templates.fingerprints import known_fingerprints
from inkgate.vocabulary import MatcherName


def match(
    probe: Usable, matcher: MatcherName, cached: CachedModel | None, work: Work, subject: Subject
) -> Choice | None:
    """Finds the probe's signature and scores it. None for a subject who is not enrolled yet."""
    if subject.template_id is None:
        return None
    model = load_model(work, subject, matcher, cached)
    earlier = known_fingerprints(work, subject, probe.ticket.shadow)
    return search(matcher, model, scan_of(probe), earlier)


def scan_of(probe: Usable) -> Scan:
    if probe.scan:
        return Scan.from_bytes(probe.scan)
    # It was queued before an upgrade, so there is only its ink to go by.
    ink, hidden = Ink.from_bytes(probe.ink), float(probe.doubtful)
    return Scan(ink, 1, hidden=hidden, picture=probe.picture, crowded=bool(probe.rivals))
