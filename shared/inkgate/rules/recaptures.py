"""Nobody is left to scan again for ever: the third unusable capture in a row brings help."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from inkgate.rules.finding import Finding, referred
from inkgate.vocabulary import Concern, Outcome, Reason

MAX_IN_A_ROW = 3
QUIET_TIME = timedelta(minutes=10)

# Another scan can mend these. The other causes of `invalid` lie in the station's software.
BAD_FILES = {Reason.UNREADABLE, Reason.TOO_LARGE, Reason.SEVERAL_PAGES, Reason.SEVERAL_SIGNATURES}


def is_unusable(finding: Finding) -> bool:
    if finding.outcome is Outcome.RECAPTURE:
        return finding.reason is not Reason.SIGN_AGAIN
    return finding.reason in BAD_FILES or finding.concern is Concern.TOO_MANY_RECAPTURES


def ends_the_run(finding: Finding) -> bool:
    return finding.outcome is not Outcome.INVALID and not is_unusable(finding)


def run_length(earlier: Iterable[tuple[datetime, Finding]], now: datetime) -> int:
    """Counts the unusable captures in a row. `earlier` are one subject's, the newest first."""
    count, later = 0, now
    for at, finding in earlier:
        if later - at > QUIET_TIME or ends_the_run(finding) or count == MAX_IN_A_ROW:
            break
        if is_unusable(finding):
            count, later = count + 1, at
    return count


def bound(finding: Finding, before: int) -> Finding:
    """Returns an unusable capture's finding: a referral, if enough came `before` it in a row."""
    if finding.reason in BAD_FILES:
        finding = finding.alerting(finding.reason)
    if before + 1 < MAX_IN_A_ROW:
        return finding
    concern = Concern.TOO_MANY_RECAPTURES
    return replace(referred(concern), alerts=(*finding.alerts, concern))
