import re
from pathlib import Path

import pytest

from inkgate.errors import Refusal
from inkgate.rules.recaptures import BAD_FILES
from inkgate.runtime.profile import load_profile
from inkgate.runtime.settings import Settings
from inkgate.runtime.wording import Wording
from inkgate.signature.profile import default_profile
from inkgate.vocabulary import Concern, MatcherName, Reason

RECAPTURE_REASONS = list(Reason)[: list(Reason).index(Reason.SIGN_AGAIN)]


def test_a_bad_setting_is_named(monkeypatch):
    monkeypatch.setenv("INKGATE_LOCK_AFTER", "never")
    with pytest.raises(Refusal, match="INKGATE_LOCK_AFTER"):
        Settings()


def test_a_variable_comes_before_the_data_folder(tmp_path, monkeypatch):
    (tmp_path / "secrets").mkdir()
    (tmp_path / "secrets/inkgate_redis_url").write_text("redis://from-a-file\n")
    assert Settings(data_dir=tmp_path).url("redis_url") == "redis://from-a-file"
    monkeypatch.setenv("INKGATE_REDIS_URL", "redis://:secret@from-a-variable")
    assert "from-a-variable" in Settings(data_dir=tmp_path).url("redis_url")
    assert "secret@" not in repr(Settings(data_dir=tmp_path))


def test_the_manual_lists_every_setting_and_no_other():
    manual = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    listed = re.findall(r"^\| `INKGATE_(\w+)`", manual, re.MULTILINE)
    assert sorted(name.lower() for name in listed) == sorted(Settings.model_fields)


def test_a_profile_from_another_engine_version_is_refused_with_the_fix(tmp_path):
    stale = default_profile(MatcherName.STROKES).model_copy(update={"engine_version": 0})
    (tmp_path / "profile").write_text(stale.model_dump_json())
    with pytest.raises(Refusal, match="inkgate calibrate"):
        load_profile(Settings(profile=tmp_path / "profile"))


def test_every_recapture_has_a_prompt_and_every_alert_a_next_step():
    wording = Wording.load()
    assert wording.prompts.keys() >= {*RECAPTURE_REASONS, Reason.SIGN_AGAIN}
    assert wording.advice.keys() == {*RECAPTURE_REASONS, *BAD_FILES, *Concern}


def test_wording_saved_by_notepad_reads_the_same(tmp_path):
    (tmp_path / "own").write_bytes('[prompts]\r\nblank = "Réessayez."\r\n'.encode("utf-8-sig"))
    own = Wording.load(tmp_path / "own")
    assert own.prompts == Wording.load().prompts | {"blank": "Réessayez."}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b'[prompts]\nblnak = "a"', "no key 'blnak'"),
        (b'[prompt]\nblank = "a"', "prompt: Extra"),
        (b'[prompts]\nblank = ""', "prompts.blank"),
        (b"[prompts]\nblank = a", "line 2"),
        ('[prompts]\nblank = "é"'.encode("cp1252"), "UTF-8"),
    ],
)
def test_a_faulty_wording_file_names_its_fault(tmp_path, text, cause):
    (tmp_path / "own").write_bytes(text)
    with pytest.raises(Refusal, match=cause):
        Wording.load(tmp_path / "own")
