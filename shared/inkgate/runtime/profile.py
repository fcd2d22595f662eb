"""Which thresholds and slant limit are in force."""

from pydantic import ValidationError

from inkgate.errors import Refusal
from inkgate.protocol.fields import describe
from inkgate.runtime.settings import Settings
from inkgate.signature import ENGINE_VERSION, Profile, default_profile
from inkgate.vocabulary import MatcherName


def load_profile(settings: Settings, matcher: MatcherName | None = None) -> Profile:
    matcher = matcher or settings.matcher
    profile = _read(settings, matcher)
    if settings.slant_limit is None:
        return profile
    return profile.model_copy(update={"slant_limit": settings.slant_limit})


def _read(settings: Settings, matcher: MatcherName) -> Profile:
    path = settings.profile
    if path is None:
        return default_profile(matcher)
    remake = f"Make a new one with `inkgate calibrate --matcher {matcher}`"
    try:
        profile = Profile.model_validate_json(path.read_text("utf-8-sig"))
    except ValidationError as error:
        raise Refusal(f"{path} is not a profile ({describe(error)}). {remake}.") from None
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if profile.matcher is not matcher:
        raise Refusal(
            f"{path} was calibrated for the {profile.matcher} matcher, not {matcher}. "
            f"{remake}, or set INKGATE_MATCHER={profile.matcher}."
        )
    if profile.engine_version != ENGINE_VERSION:
        raise Refusal(
            f"{path} was calibrated on engine version {profile.engine_version}, and this is "
            f"version {ENGINE_VERSION}. {remake}, or unset INKGATE_PROFILE."
        )
    return profile
