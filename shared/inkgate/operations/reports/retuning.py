"""Setting the accept thresholds from the record, for a given share of referrals."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

from sqlalchemy import func

from inkgate.errors import Refusal
from inkgate.operations.reports.coverage import Coverage
from inkgate.operations.reports.replaying import Recorded, judged_again, recorded_visits
from inkgate.signature import Profile
from inkgate.store import database
from inkgate.store.tables import StoredVisit
from inkgate.store.work import Store
from inkgate.vocabulary import Risk

# So many fix a share to half a percent, and each step of the search judges them all.
_ENOUGH_VISITS = 50_000
_SEARCH_STEPS = 16


@dataclass(frozen=True)
class Retuned:
    profile: Profile
    visits: int
    referred: tuple[float, float]  # shares of them, before and after
    forgers: tuple[float, float]  # the profile's estimate of the share that passes


@dataclass(frozen=True)
class _Traffic:
    """The low-risk visits of a period."""

    visits: int
    scored: int  # the rest were referred whatever they scored, as copies are
    sample: list[Recorded]

    def referred(self, profile: Profile) -> float:
        """Returns the share referred. A visit that lacks a needed signature counts too."""
        endings = Counter(ending for _, ending in judged_again(self.sample, profile))
        decided = (endings["accepted"] + endings["rejected"]) / len(self.sample)
        return 1 - decided * self.scored / self.visits

    def forgers(self, profile: Profile) -> float:
        passing = 0.0
        for references, visits in Counter(each.references or 1 for each in self.sample).items():
            tier = profile.tier(references)
            passing += visits * tier.error_rates(tier.policy(Risk.LOW).for_one_look)[0]
        return passing / len(self.sample)


def retune(store: Store, coverage: Coverage, profile: Profile, share: float) -> Retuned:
    """Moves all the low-risk accept thresholds by one amount, which is found by bisection."""
    traffic, needed = _traffic(store, coverage, profile), round(10 / min(share, 0.1))
    if len(traffic.sample) < needed:
        raise Refusal(
            f"That takes {needed:,} visits at low risk that this engine scored, and the record "
            f"has {len(traffic.sample):,} in this period."
        )
    lax = profile.least_shift
    strict = max(each.looks[0].score for each in traffic.sample) - profile.policy().reject
    if (least := traffic.referred(profile.shifted(lax))) > share:
        raise Refusal(
            f"The least that can be referred is {least:.1%}: lower thresholds would not keep "
            "strangers out. Ask for more, or see in `inkgate report` why visits are referred."
        )
    for _ in range(_SEARCH_STEPS):
        middle = (lax + strict) / 2
        too_many = traffic.referred(profile.shifted(middle)) > share
        lax, strict = (lax, middle) if too_many else (middle, strict)
    new = profile.shifted(lax)
    referred = traffic.referred(profile), traffic.referred(new)
    return Retuned(new, traffic.visits, referred, (traffic.forgers(profile), traffic.forgers(new)))


def _traffic(store: Store, coverage: Coverage, profile: Profile) -> _Traffic:
    low = StoredVisit.risk == Risk.LOW
    counts = coverage.visits(func.count(), func.count(StoredVisit.mean)).where(low)
    with store.read() as work, database.without_timeouts(work.connection):
        visits, scored = work.sql.execute(counts).one()
        every = recorded_visits(work, coverage, profile, low)
        return _Traffic(visits, scored, list(islice(every, 0, None, scored // _ENOUGH_VISITS + 1)))
