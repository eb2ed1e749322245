"""The first download: one line and at most one bar, and a refusal before it where the machine is too small."""

import hashlib
import json
import os
import pty
import re
import shutil
import subprocess
import sys
import termios
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from conftest import ROOT

import g2lc
from g2lc.cli.main import main
from g2lc.models.huggingface import room
from g2lc.models.huggingface.hub import Download, locate
from g2lc.models.huggingface.revisions import PINNED
from g2lc.models.loader import ModelLoader

GB, COMMIT = 10**9, "0" * 40
FILES = {"config.json": b"{}", "tokenizer.json": b"{}", "model.safetensors": bytes(3_000_000)}
LLAMA = {
    "architectures": ["LlamaForCausalLM"], "dtype": "bfloat16", "hidden_act": "silu", "hidden_size": 2048,
    "num_attention_heads": 16, "num_hidden_layers": 36, "rms_norm_eps": 1e-6, "max_position_embeddings": 4096,
}  # fmt: skip
WEIGHTS = 6_150_000_000


CONVERTED = "1" * 40
# The hub below has the pinned commit of the first, and only the main branch of the others.
DEFAULT, MOVED, MIRRORED = "HuggingFaceTB/SmolLM3-3B", "distilbert/distilgpt2", "openai-community/gpt2"
ERRORS = {
    "absent": (404, "RepoNotFound"), "gated": (403, "GatedRepo"), "unrevised": (404, "RevisionNotFound"),
    "busy": (501, ""), PINNED[MOVED]: (404, "RevisionNotFound"), PINNED[MIRRORED]: (403, ""),
}  # fmt: skip


def discussion(number, author):
    title, day = "Adding `safetensors` variant of this model", "2031-01-01T00:00:00.000Z"
    own = {"num": number, "author": {"name": author}, "title": title, "status": "open", "isPullRequest": True}
    return own | {"createdAt": day, "repo": {"name": "owner/pickled", "type": "model"}}


class Hub(BaseHTTPRequestHandler):
    """A hub with one model. Under the name "pickled" only a pull request has safetensors, under "strangers" only a
    stranger's, and under the names of `ERRORS` it fails."""

    def content(self, commit):
        has_weights = commit == CONVERTED or any(name in self.path for name in ("owner/model", *PINNED))
        files = {name: data for name, data in FILES.items() if has_weights or name != "model.safetensors"}
        if "/tree/" in self.path:
            return [{"type": "file", "path": name, "size": len(data), "oid": commit} for name, data in files.items()]
        if "/discussions" in self.path:
            listed = [discussion(2, "stranger"), *[discussion(1, "SFconvertbot")] * ("pickled" in self.path)]
            return {"discussions": listed, "count": len(listed), "start": 0}
        if "/commits/" in self.path:
            blank = {"authors": [], "date": "2031-01-01T00:00:00.000Z", "title": "", "message": ""}
            return [blank | {"id": one} for one in (CONVERTED, COMMIT)]
        return files.get(Path(self.path).name) or {"id": "owner/model", "sha": commit}

    def do_HEAD(self):
        commit = next((one for one in (CONVERTED, PINNED[DEFAULT]) if one in self.path), COMMIT)
        body = content if isinstance(content := self.content(commit), bytes) else json.dumps(content).encode()
        status, code = next((error for name, error in ERRORS.items() if f"/{name}" in self.path), (200, ""))
        body = b"{}" if status != 200 else body
        self.send_response(status)
        headers = {"ETag": hashlib.sha1(self.path.encode()).hexdigest(), "X-Repo-Commit": commit, "X-Error-Code": code}
        for name, value in (headers | {"Content-Length": len(body), "X-HF-Warning": "Please log in."}).items():
            self.send_header(name, str(value))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *given):
        pass


@pytest.fixture
def download(tmp_path):
    """Runs `locate` twice against that hub, in a process of its own."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
    environment |= {"HF_HUB_DISABLE_TELEMETRY": "1", "no_proxy": "127.0.0.1", "TQDM_MININTERVAL": "0"}

    def run(stderr, name="owner/model", **more):
        code = f"from g2lc.models.huggingface.hub import locate; assert locate({name!r}) == locate({name!r})"
        return subprocess.run([sys.executable, "-c", code], env=environment | more, stderr=stderr, timeout=100)

    yield run
    server.shutdown()


def test_without_a_terminal_it_is_one_line(download, tmp_path):
    assert download(subprocess.PIPE).stderr == b"g2lc: downloading owner/model (3 MB), once\n"
    assert next(tmp_path.rglob("model.safetensors")).read_bytes() == FILES["model.safetensors"]


def test_every_model_of_a_shipped_recipe_is_pinned():
    recipes = "".join(path.read_text() for path in (ROOT / "configs").rglob("*.yaml"))
    named = re.findall(r"(?:generator|lm|recognizer|model|classifier): (?!runs/)([\w-]+/[\w.-]+)", recipes)
    assert DEFAULT in named and set(named) <= PINNED.keys()


@pytest.mark.parametrize(
    ("name", "commit", "is_told"),
    [
        (DEFAULT, PINNED[DEFAULT], False),
        (f"{DEFAULT}@main", COMMIT, False),
        (MOVED, COMMIT, True),
        (MIRRORED, COMMIT, True),
    ],
)
def test_a_default_comes_at_its_pinned_commit_if_the_hub_has_that(download, tmp_path, name, commit, is_told):
    assert (b"this is its main branch" in download(subprocess.PIPE, name).stderr) == is_told
    assert [file.parent.name for file in tmp_path.rglob("model.safetensors")] == [commit]
    assert download(subprocess.PIPE, name, HF_HUB_OFFLINE="1").stderr == b""


def test_a_cached_main_branch_serves_until_the_pinned_commit_is_there_too(tmp_path, monkeypatch):
    def store(commit):
        folder = repository / "snapshots" / commit
        folder.mkdir(parents=True)
        for name in FILES:
            (folder / name).write_text("{}")
        return folder

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    repository = tmp_path / f"models--{DEFAULT.replace('/', '--')}"
    main_branch = store(COMMIT)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(COMMIT)
    assert locate(DEFAULT) == main_branch
    pinned = store(PINNED[DEFAULT])
    assert (locate(DEFAULT), locate(f"{DEFAULT}@main")) == (pinned, main_branch)


def test_pickled_weights_come_as_the_hubs_own_conversion_and_are_found_offline(download, tmp_path):
    assert download(subprocess.PIPE, "owner/pickled").stderr == b"g2lc: downloading owner/pickled (3 MB), once\n"
    assert next(tmp_path.rglob("model.safetensors")).parent.name == CONVERTED
    assert download(subprocess.PIPE, "owner/pickled", HF_HUB_OFFLINE="1").stderr == b""


@pytest.mark.parametrize(
    ("name", "variables", "cause"),
    [
        ("owner/strangers", {}, "has no weights in safetensors"),
        ("owner/absent", {}, "no model has that name"),
        ("owner/gated", {}, "it is gated"),
        ("owner/unrevised@v9", {}, "it has no revision v9"),
        ("owner/busy", {}, "it answered 501, so try again later"),
        ("owner/model/q4.gguf", {}, "has no file q4.gguf"),
        ("owner/model", {"HF_HUB_OFFLINE": "1"}, "HF_HUB_OFFLINE is set"),
        (DEFAULT, {"HF_HUB_OFFLINE": "1"}, "HF_HUB_OFFLINE is set"),
        ("owner/model", {"HF_HUB_CACHE": os.devnull + "/hub"}, "cannot store owner/model in"),
    ],
)
def test_a_download_that_fails_names_its_cause(download, name, variables, cause):
    assert cause in download(subprocess.PIPE, name, **variables).stderr.decode().splitlines()[-1]


def test_a_terminal_gets_one_bar_too(download):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    assert download(theirs).returncode == 0
    os.close(theirs)
    shown = b""
    with (
        suppress(OSError),
        os.fdopen(ours, "rb", buffering=0) as terminal,
    ):  # Linux ends a terminal's output with an error
        while chunk := terminal.read(4096):
            shown += chunk
    line, bar = shown.decode().split("\n")
    states = [state for state in bar.split("\r") if state.strip()]
    assert line.strip() == "g2lc: downloading owner/model (3 MB), once"
    assert all("/3.00M" in state for state in states) and "100%" in states[-1]


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Sets the memory and the free disk, in GB. Other programs use nearly all the memory."""
    monkeypatch.setattr(room, "_OWN_CGROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(room, "_CGROUPS", tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))

    def make(memory, disk):
        monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=memory * GB, available=1))
        monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=disk * GB))

    return make


@pytest.mark.parametrize(
    ("memory", "disk", "precision", "config", "message"),
    [
        (8, 10, "auto", {}, None),
        (16, 7, 32, {}, None),
        (8, 7, 32, {"dtype": "float32"}, None),
        (3, 10, "auto", {}, "about 3.7 GB of memory in 8 bits, and this machine has 3.0 GB"),
        (8, 10, 32, {}, "about 12.3 GB of memory in 32 bits .`--precision 8` .*, and this machine has 8.0 GB"),
        (8, 10, "auto", {"architectures": ["OtherForCausalLM"]}, "in 32 bits"),
        (8, 9, 8, {}, r"6.2 GB to download and 2.9 GB for its copy in 8 bits, and \S+ has 9.0 GB free"),
        (2, 2, 8, {}, "has 2.0 GB free.*it also needs about 3.7 GB"),
    ],
)
def test_the_needs_follow_from_the_files_and_the_precision(machine, memory, disk, precision, config, message):
    machine(memory, disk)
    check = room.RoomCheck("owner/model", precision, "correct")
    download = Download(WEIGHTS + 20_000_000, WEIGHTS, LLAMA | config)
    if message is None:
        check.before_download(download)
    else:
        with pytest.raises(g2lc.ModelError, match=f"{message}.*`--config correct-fast`"):
            check.before_download(download)


@pytest.mark.parametrize("arguments", [["paraphrase", "A dog sees it."], ["keywords", "dog"]])
def test_the_command_stops_before_the_weights_and_names_its_tasks_recipe(
    machine, monkeypatch, tmp_path, capsys, arguments
):
    def snapshot_download(name, allow_patterns, dry_run=False, local_files_only=False, **others):
        if local_files_only:
            raise FileNotFoundError
        if dry_run:
            sizes = {"config.json": 100, "model.safetensors": WEIGHTS}
            return [SimpleNamespace(filename=file, file_size=size, will_download=True) for file, size in sizes.items()]
        assert allow_patterns == ["config.json"]
        (tmp_path / "config.json").write_text(json.dumps(LLAMA))
        return tmp_path

    machine(3, 100)
    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot_download)
    assert main([*arguments, "--generator", "owner/model", "--precision", "8"]) == 2
    assert capsys.readouterr().err == (
        "g2lc: owner/model needs about 3.7 GB of memory in 8 bits, and this machine has 3.0 GB; "
        f"use a smaller model, as `--config {arguments[0]}-fast` does\n"
    )


def test_a_model_is_refused_before_its_conversion_and_never_after_it(machine, hub, tmp_path):
    def load():
        return ModelLoader().at(lambda name: 8).language_model(hub["llama"])

    machine(8, 0)
    with pytest.raises(g2lc.ModelError, match="for its copy in 8 bits"):
        load()
    assert not (tmp_path / "assets").exists()
    machine(8, 1)
    load()
    machine(0, 0)
    load()


@pytest.mark.parametrize(
    ("own", "files", "memory"),
    [
        ("0::/\n", {"memory.max": 2 * GB}, 2),
        ("0::/a/b\n", {"a/b/memory.max": "max", "a/memory.max": 3 * GB, "c/memory.max": 1}, 3),
        ("5:cpu:/\n4:memory:/docker/x\n", {"memory/memory.limit_in_bytes": 4 * GB}, 4),
        ("4:memory:/\n", {"memory/memory.limit_in_bytes": 2**63 - 4096}, 16),
    ],
)
def test_a_containers_limit_counts(machine, tmp_path, own, files, memory):
    machine(16, 100)
    for name, text in (files | {"cgroup": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}".rstrip() + "\n")
    assert room.total_memory() == memory * GB
