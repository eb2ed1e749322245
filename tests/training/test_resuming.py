"""Which folders a training may write to, how it resumes, and what it reports."""

import json
import random
from itertools import count, islice
from pathlib import Path
from unittest.mock import Mock

import pytest
from conftest import SMALL_SHAPES, run_command, toy_pairs, toy_sentences
from torch.utils.data import DataLoader

import g2lc
from g2lc.data.training.datamodule import DataSettings, _batch, _groups, _Stream
from g2lc.data.training.sentences import SentenceDataModule
from g2lc.lightning_modules.trainable import Trainable

TINY = {"shape": {"width": 8}, "data": {"batch": 4, "window": 3}, "checkpoint_seconds": 1e-9}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """The working directory, with a corpus in `c.txt`."""
    folder = tmp_path / "project"
    (folder / "sub").mkdir(parents=True)
    (folder / "c.txt").write_text("\n".join(toy_sentences(200)))
    monkeypatch.chdir(folder)
    monkeypatch.setenv("WANDB_MODE", "disabled")
    return folder


def train(data="c.txt", out="out", stop=None, **options):
    """Train for six steps, or crash at the step `stop`. Returns the numbers of the steps that were run."""
    steps = []
    real = Trainable.on_train_batch_start

    def start(self, batch, index):
        if self.global_step == stop:
            raise RuntimeError
        steps.append(self.global_step)
        real(self, batch, index)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Trainable, "on_train_batch_start", start)
        g2lc.train("lm", data, out, steps=6, config=TINY, **options)
    return steps


@pytest.fixture(params=["today's record", "an older record"])
def cut_off(request, project):
    with pytest.raises(RuntimeError):
        train(stop=4)
    if request.param == "an older record":
        run = json.loads(Path("out/run.json").read_text())
        del run["paths"]
        for key in ("columns", "labels", "threshold"):
            del run["recipe"]["data"][key]
        Path("out/run.json").write_text(json.dumps(run))
    return project / "out"


@pytest.mark.parametrize(
    ("folder", "spelling"), [(".", "./c.txt"), (".", "~/c.txt"), (".", "sub/link.txt"), ("sub", "../c.txt")]
)
def test_any_spelling_of_the_datas_path_resumes(project, cut_off, monkeypatch, folder, spelling):
    Path("sub/link.txt").symlink_to("../c.txt")
    monkeypatch.setenv("HOME", str(project))
    monkeypatch.chdir(folder)
    assert train(spelling, cut_off) == [4, 5]


@pytest.mark.filterwarnings("ignore:The dirpath has changed")
def test_a_run_that_was_moved_with_its_data_resumes(project, cut_off, monkeypatch):
    monkeypatch.chdir(project.parent)
    project.rename("moved")
    assert train("moved/c.txt", "moved/out") == [4, 5]


def test_another_file_of_the_same_name_is_not_resumed(cut_off):
    Path("sub/c.txt").write_text(Path("c.txt").read_text())
    with pytest.raises(g2lc.ConfigError, match=r"data\.source is 'c\.txt' and not 'sub/c\.txt'"):
        train("sub/c.txt")


@pytest.mark.parametrize(
    "name",
    ["model.safetensors", "tokenizer.json", "config.json", "run.json", "last.ckpt", "model-00001-of-00002.safetensors"],
)
def test_another_programs_files_are_left_alone(name):
    Path("sub", name).write_text('{"id": "theirs"}')
    with pytest.raises(g2lc.ConfigError, match=f"holds {name}, which is another program's"):
        train(out="sub", stop=0)
    assert {path.name: path.read_text() for path in Path("sub").iterdir()} == {name: '{"id": "theirs"}'}


def test_notes_and_a_run_with_no_checkpoint_are_no_obstacle_and_overwrite_is_heeded():
    Path("sub/train.log").write_text("started")
    for _ in range(2):
        with pytest.raises(RuntimeError):
            train(out="sub", stop=0)
        Path("sub/last.ckpt").unlink(missing_ok=True)
    Path("sub/model.safetensors").write_text("theirs")
    assert train(out="sub", overwrite=True) == list(range(6))


def test_wandb_is_told_how_the_training_ended(monkeypatch):
    import wandb

    finish = Mock(wraps=wandb.finish)
    monkeypatch.setattr(wandb, "finish", finish)
    with pytest.raises(RuntimeError):
        train(stop=2)
    train()
    assert [call.kwargs for call in finish.call_args_list] == [{"exit_code": 1}, {"exit_code": 0}]


def test_the_pairs_are_counted_once_under_several_ranks_and_workers():
    labels = ["same", "other", 7, "same"] * 20
    rows = [f"{first}\t{second}\t{label}\n" for (first, second), label in zip(toy_pairs(80), labels, strict=True)]
    Path("p.tsv").write_text("".join(rows))
    data = "{batch: 4, window: 2, workers: 1, labels: {other: negative, 7: skip}}"
    Path("tiny.yaml").write_text(f"data: {data}\nshape: {json.dumps(SMALL_SHAPES['recognizer'])}")
    done = run_command(*"train recognizer --data p.tsv --out out --steps 2 --config tiny.yaml --devices 2".split())
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("read 40 positive, 20 negative and 20 skipped pairs") == 1


def as_lists(batches, number):
    return [batch[0].tolist() for batch in islice(batches, number)]


@pytest.fixture
def data():
    return SentenceDataModule(DataSettings("c.txt", batch=4, window=5), chains=0.5)


@pytest.mark.parametrize("done", [0, 3, 5, 52])
def test_the_stream_is_that_of_whole_windows(data, done):
    items = (item for epoch in count() for item in data.epoch(epoch, 0, 1))
    expected = []
    for window in range(14):
        rng = random.Random(window)
        groups = _groups([data.encode(item, rng) for item in islice(items, 20)], 4)
        rng.shuffle(groups)
        expected += map(_batch, groups)
    assert as_lists(_Stream(data, 0, 1, done), 12) == as_lists(expected[done:], 12)


def test_no_step_but_the_first_encodes_more_than_a_batch(data):
    data.encode = Mock(wraps=data.encode)
    totals = [data.encode.call_count for _ in islice(_Stream(data, 0, 1, 0), 16)]
    assert totals == list(range(20, 84, 4))


@pytest.mark.parametrize("done", [7, 10])
def test_workers_resume_at_the_very_next_batch(data, done):
    def batches(start, number):
        return as_lists(DataLoader(_Stream(data, 0, 1, start), batch_size=None, num_workers=2), number)

    assert batches(done, 12) == batches(0, done + 12)[done:]
