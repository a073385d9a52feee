import json
import shutil

import pytest

from tooluse1.core.errors import InputError, UnavailableError
from tooluse1.core.paths import data_dir
from tooluse1.suites.tooluse1 import data
from tooluse1.suites.tooluse1.build import build

FILES = ["tooluse1.jsonl", "manifest.json"]


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(data_dir() / "cases", tmp_path / "cases")
    for name in FILES:
        shutil.copy(data_dir() / name, tmp_path)
    return tmp_path


def edit(folder, category, old, new):
    path = folder / "cases" / f"{category}.yaml"
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def built(folder):
    return [(folder / name).read_bytes() for name in FILES]


def test_the_shipped_files_are_up_to_date():
    assert build(check=True) == []


def test_sources_with_windows_line_endings_build_the_same_bytes(folder):
    for name in FILES:
        (folder / name).unlink()
    for path in (folder / "cases").iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert build(folder=folder) == FILES
    assert built(folder) == built(data_dir())
    assert build(folder=folder) == []


def test_check_reports_an_edit_and_writes_nothing(folder):
    edit(folder, "get_time", "What time is it in Tokyo?", "Time in Tokyo?")
    assert build(check=True, folder=folder) == FILES
    assert built(folder) == built(data_dir())


@pytest.mark.parametrize("text", ["no", "null", "0042", "18:42", "2026-01-02", "1e3"])
def test_yaml_does_not_guess_the_type_of_text(folder, text):
    edit(folder, "save_note", "{text: buy oat milk and batteries}", f"\n    text: {text}")
    build(folder=folder)
    case = next(case for case in data.load(folder).cases if case.id == "en-save-note-01")
    assert case.expect["arguments"] == {"text": text}


EXTRA_CASE = "- {id: en-get-time-07, difficulty: easy, user: Time in Lima, arguments: {timezone: America/Lima}}\n"


@pytest.mark.parametrize(
    ("category", "old", "new", "message"),
    [
        ("get_time", "- id: ru-", EXTRA_CASE + "- id: ru-", "has 7 en cases, but must have 6"),
        ("get_time", "en-get-time-02", "en-get-time-01", "2 cases have the id en-get-time-01"),
        ("get_time", "en-get-time-02", "en/2", "the id must look like"),
        ("get_time", "What time is it in Tokyo?", "tell me  a JOKE.", "repeats the utterance of en-get-time-01"),
        ("get_time", "difficulty: easy", "difficulty: trivial", "choose from easy, medium, hard"),
        ("get_time", "difficulty: easy", "difficulty: easy\n  difficulty: hard", "a key is repeated"),
        ("get_time", "{timezone: Asia/Tokyo}", "{timezone: Asia/Tokyo", "cannot read cases/get_time.yaml"),
        ("get_time", "{timezone: Asia/Tokyo}", "{}", "en-get-time-01: the call to get_time lacks timezone"),
        ("get_time", "{timezone: Asia/Tokyo}", "{timezone: [Tokyo]}", "timezone must be text"),
        ("get_time", "{timezone: Asia/Tokyo}", "{timezone: Asia/Tokyo, date: today}", "does not take date"),
        ("set_timer", "{seconds: 45}", "{seconds: true}", "seconds must be a number"),
        ("convert_units", "{value: 6.25,", "{value: six,", "value must be a number"),
        ("calculator", "tools: [calculator]", "tools: [web_search]", "'calculator' is not among those offered"),
        ("calculator", "tools: [calculator]", "tools: [abacus]", r"tools\[0\] is 'abacus'; choose from"),
        ("negative", "must_not_claim: order", "must_not_claim: pizza", "must_not_claim is 'pizza'; choose from order"),
        ("multi_step", "{role: tool, name: get_weather,", "{role: tool,", "must have a role and name and content"),
        ("negative", "  kind: knowledge\n", "", "lacks kind"),
        ("negative", "[Canberra]", "['']", "must be text, and not empty"),
        ("negative", "[Canberra]", "Canberra", "must be a list"),
        ("multi_step", "{role: tool, name: get_weather,", "{role: user,", "turn 3 must have the role tool"),
        ("multi_step", "{role: tool, name: get_weather,", "{role: tool, name: get_time,", "result of get_weather"),
        ("multi_step", "    - {role: assistant, content: That's 5888.}\n", "", "must end with the assistant's reply"),
        ("multi_step", "{city: Rome}", "{town: Rome}", "the call to get_weather lacks city"),
    ],
)
def test_a_bad_source_is_refused_and_nothing_is_written(folder, category, old, new, message):
    edit(folder, category, old, new)
    with pytest.raises(InputError, match=message):
        build(folder=folder)
    assert built(folder) == built(data_dir())


def test_a_source_that_would_be_ignored_is_refused(folder):
    (folder / "cases" / "extra.yml").write_text(EXTRA_CASE, encoding="utf-8")
    with pytest.raises(InputError, match="not named after a category"):
        build(folder=folder)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("content", [None, "", json.dumps([])])
def test_a_damaged_copy_does_not_load_until_it_is_rebuilt(folder, name, content):
    (folder / name).unlink()
    if content is not None:
        (folder / name).write_text(content, encoding="utf-8")
    with pytest.raises(UnavailableError, match="tooluse1 build"):
        data.load(folder)
    assert build(folder=folder) == [name]
    assert data.load(folder) == data.load()
