"""What becomes of a finding where nobody is beside the scanner, and where it is only on trial."""

from dataclasses import replace

from inkgate.rules.finding import Finding
from inkgate.rules.recaptures import is_unusable
from inkgate.vocabulary import Concern, Outcome


def with_nobody_there(finding: Finding) -> Finding:
    """Turns a request for another scan into a referral, which keeps its reason."""
    if not is_unusable(finding):
        return finding
    return replace(finding, outcome=Outcome.REFERRED, concern=Concern.UNUSABLE, alerts=())


def in_shadow(finding: Finding) -> Finding:
    """Turns any finding into one that nobody can take for a verdict."""
    outcome = Outcome.INVALID if finding.outcome is Outcome.INVALID else Outcome.REFERRED
    return replace(finding, outcome=outcome, concern=Concern.SHADOW, alerts=())
