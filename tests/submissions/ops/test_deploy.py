import os
import subprocess
import sys

import pytest
import typer
import yaml
from huggingface_hub import constants
from typer.testing import CliRunner

from submissions.ops import deploy_files
from submissions.ops.deploy import deploy
from tests.support.hub import Reply
from tests.support.hub.space_routes import serve_spaces
from tooluse1.core.errors import ToolUseError

CARD = "---\nsdk: gradio\nsdk_version: 6.34.0\nhf_oauth: true\n---\n"


@pytest.fixture
def token(hub, monkeypatch):
    token = hub.add_user("operator", ["org"])
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", False)
    monkeypatch.setenv("HF_TOKEN", token)
    monkeypatch.setenv("HF_ENDPOINT", hub.url)
    monkeypatch.delenv("TOOLUSE1_STORE", raising=False)
    return token


@pytest.fixture
def spaces(hub):
    return serve_spaces(hub)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    files = {"README.md": CARD, "requirements.txt": "gradio==6.34.0\n"}
    files |= dict.fromkeys(
        ["app.py", "LICENSE", "pyproject.toml", "leaderboard/__main__.py", "data/old.json"], "shipped"
    )
    files |= dict.fromkeys(["tests/test.py", ".env", "data/.env", "leaderboard/__pycache__/server.pyc"], "private")
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.setattr(deploy_files, "CHECKOUT", tmp_path)
    return tmp_path


@pytest.fixture
def run(token, spaces, checkout):
    app = typer.Typer()
    app.command()(deploy)

    def run(line):
        result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
        assert token not in result.output
        return result.exit_code, result.output

    return run


def writes(hub):
    return [call for call in hub.calls if call[0] not in ("GET", "HEAD")]


def test_a_dry_run_lists_what_a_deployment_then_does(run, hub, spaces, token, open_service):
    line = "org/board --secret HF_TOKEN --set TOOLUSE1_UPLOADS_PER_DAY=3"
    _, planned = run(f"{line} --dry-run")
    assert writes(hub) == [] and hub.hosted == {}

    status, done = run(line)
    steps = [text.removeprefix("Would ") for text in planned.splitlines() if text.startswith("Would ")]
    assert steps == [text.removeprefix("Done: ") for text in done.splitlines() if text.startswith("Done: ")]
    assert (status, len(steps)) == (0, 8)
    space, repo = spaces["org/board"], hub.repo("org/board", "space")
    assert space.variables == {"TOOLUSE1_STORE": "hf://datasets/org/board-results", "TOOLUSE1_UPLOADS_PER_DAY": "3"}
    assert (space.secrets, space.hardware) == ({"HF_TOKEN": token}, "cpu-basic")
    assert "hardware" not in repo.options and repo.options["sdk"] == "gradio"
    assert b"private" not in repo.files().values() and repo.files()["leaderboard/__main__.py"] == b"shipped"
    assert open_service(store=space.variables["TOOLUSE1_STORE"], seed_results=True).table.latest().rows


def test_deploying_again_changes_only_what_differs(run, hub, spaces, checkout):
    run("org/board --dataset org/scores --secret HF_TOKEN")
    hub.calls.clear()
    assert "up to date" in run("org/board")[1] and writes(hub) == []

    repo = hub.repo("org/board", "space")
    repo.commit({"packages.txt": b"the operator's own"})
    (checkout / "data/old.json").rename(checkout / "data/new.json")
    assert run("org/board")[0] == 0
    assert {"data/new.json", "packages.txt"} <= repo.files().keys() and "data/old.json" not in repo.files()
    assert spaces["org/board"].variables == {"TOOLUSE1_STORE": "hf://datasets/org/scores"}


def test_the_dataset_declares_each_ranking_as_a_task_and_keeps_the_operators_own(run, hub):
    run("org/board --secret HF_TOKEN")
    repo = hub.repo("org/board-results")
    tasks = {task["id"] for task in yaml.safe_load(repo.files()["eval.yaml"])["tasks"]}
    assert {"tooluse1", "tooluse1-native", "tooltalk", "bfcl-native"} <= tasks
    repo.commit({"eval.yaml": b"name: Ours\ntasks: [{id: shop}]"})
    run("org/board")
    found = yaml.safe_load(repo.files()["eval.yaml"])
    assert found["name"] == "Ours" and {task["id"] for task in found["tasks"]} == {"shop", *tasks}


def test_money_is_spent_only_when_asked_and_its_price_is_shown(run, spaces):
    run("org/board --secret HF_TOKEN")
    assert "$0.80 an hour" in run("org/board --hardware l4x1 --dry-run")[1]
    assert spaces["org/board"].hardware == "cpu-basic"
    run("org/board --hardware l4x1")
    _, printed = run("org/board --set TOOLUSE1_EXECUTOR=hf-jobs")
    assert spaces["org/board"].hardware == "l4x1" and "stays idle" in printed and "with no limit" in printed


def test_missing_secrets_and_unfit_hardware_fail_the_check(run, spaces, checkout):
    status, printed = run("org/board --set TOOLUSE1_USER_MODEL=gpt")
    assert status == 1 and "no HF_TOKEN secret" in printed and "TOOLUSE1_USER_BASE_URL" in printed
    assert spaces["org/board"].secrets == {}
    spaces["org/board"].hardware = "zero-a10g"
    spaces["org/board"].variables["OPENAI_API_KEY"] = "in-the-open"
    (checkout / "README.md").write_text("---\nsdk_version: 5.0.0\n---\n", encoding="utf-8")
    printed = run("org/board --dry-run")[1]
    assert all(words in printed for words in ("ZeroGPU", "OPENAI_API_KEY", "hf_oauth", "sdk_version"))
    assert "in-the-open" not in printed


def test_the_space_can_get_a_token_of_its_own(run, hub, spaces, monkeypatch):
    monkeypatch.setenv("BOT", hub.add_user("outsider"))
    with pytest.raises(ToolUseError, match="cannot write to org/board-results"):
        run("org/board --secret HF_TOKEN=BOT")
    monkeypatch.setenv("BOT", hub.add_user("bot", ["org"]))
    run("org/board --secret HF_TOKEN=BOT")
    assert spaces["org/board"].secrets == {"HF_TOKEN": os.environ["BOT"]}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "Name the Space"),
        ("../board", "ORG/NAME"),
        ("else/board", "cannot write to else/board"),
        ("org/app", "holds another app"),
        ("org/board --dataset org/data", "holds other files"),
        ("org/board --hardware zero-a10g", "cannot run on"),
        ("org/board --set HF_TOKEN=hunter2", "--secret HF_TOKEN"),
        ("org/board --set TOOLUSE1_EXECUTER=none", "no setting"),
        ("org/board --set TOOLUSE1_POLL_SECONDS=soon", "not valid"),
        ("org/board --secret HF_TOKEN=hunter2", "never its value"),
        ("org/board --secret NOT_EXPORTED", "not set here"),
    ],
)
def test_a_mistake_is_refused_before_anything_changes(run, hub, line, words):
    hub.add_repo("org/app", "space").commit({"app.py": b"theirs"})
    hub.add_repo("org/data").commit({"train.csv": b"theirs"})
    with pytest.raises(ToolUseError, match=words) as refused:
        run(line)
    assert writes(hub) == [] and "hunter2" not in refused.value.message


def test_a_file_that_holds_the_token_is_not_uploaded(run, hub, checkout, token):
    (checkout / "data/notes.txt").write_text(token, encoding="utf-8")
    with pytest.raises(ToolUseError, match=r"data/notes\.txt holds one of your secrets"):
        run("org/board")
    assert writes(hub) == []


def test_a_failed_step_is_named_and_a_repeat_finishes(run, hub):
    hub.fail_next("/api/repos/create", 402)
    with pytest.raises(ToolUseError, match=r"Could not create the public Space org/board\. .* paid plan"):
        run("org/board --secret HF_TOKEN")
    assert hub.hosted == {}
    hub.fail_next("spaces/org/board/commit", "lost")
    assert run("org/board --secret HF_TOKEN")[0] == 0


def test_a_dry_run_needs_no_hub(run, hub, monkeypatch):
    monkeypatch.setenv("TOOLUSE1_STORE", "hf://datasets/org/board")
    hub.faults["/api/"] = 404
    monkeypatch.setattr("submissions.ops.deploy.get_token", lambda: None)
    status, printed = run("--dry-run")
    assert status == 0 and "Would create the public dataset org/board." in printed and "was not read" in printed


def test_the_uploaded_files_are_a_whole_app(token, spaces, hub, tmp_path):
    command = [sys.executable, "-m", "submissions", "deploy", "org/board", "--secret", "HF_TOKEN"]
    env = {
        name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "HF_HUB_DISABLE_IMPLICIT_TOKEN")
    }
    subprocess.run(command, cwd=deploy_files.CHECKOUT, env=env, check=True)
    for name, data in hub.repo("org/board", "space").files().items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    script = (
        "import app, pathlib; from leaderboard import pages; from leaderboard.pages import views;"
        "from submissions.service import Service;"
        "assert pathlib.Path(pages.__file__).is_relative_to(pathlib.Path.cwd());"
        "print(*pages.show(views.PageContext(Service.open(), {}, None, full_page=True)))"
    )
    env |= spaces["org/board"].variables | {"SPACE_ID": "org/board", "PYTHONUTF8": "1"}
    shown = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, check=True, stdout=subprocess.PIPE)
    assert b"SmolLM2" in shown.stdout


def test_optional_answers_are_not_needed(run, hub):
    hub.route("GET", "/api/whoami-v2", lambda call: Reply(200, {"type": "user", "name": "operator", "auth": None}))
    hub.route("GET", "/api/spaces/hardware", lambda call: Reply(429, {}, {"Retry-After": "600"}))
    status, printed = run("org/board --dry-run")
    assert status == 0 and "Would create the public Space org/board." in printed and "not read" not in printed


def test_a_space_deployed_from_this_checkout_is_recognised_as_ours():
    assert deploy_files.MARKER_FILE in deploy_files.collect(deploy_files.CHECKOUT, [])
