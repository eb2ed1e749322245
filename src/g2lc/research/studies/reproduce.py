"""`g2lc reproduce`: trains what a study lacks, runs its comparisons, and writes their tables on one page."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from g2lc.constraints.columns import Columns
from g2lc.data.io.requests import RowFile
from g2lc.data.io.row import Row
from g2lc.errors import ConfigError, DataError
from g2lc.models.hardware import Hardware
from g2lc.models.roles import Models
from g2lc.models.trained.folder import CONFIG
from g2lc.research.evaluation.judge import ARPA, Judge, build_judge
from g2lc.research.evaluation.registry import open_judge
from g2lc.research.evaluation.scores import references_of
from g2lc.research.studies.comparison import Comparison
from g2lc.research.studies.repair_rows import repair_rows
from g2lc.research.studies.run_comparison import JUDGED, REPORT, compare, describe_budget, describe_machine
from g2lc.research.studies.tables import tables
from g2lc.research.studies.verdict import verdict
from g2lc.research.training.fit import train_model
from g2lc.research.training.recipes import read_recipe
from g2lc.support import settings
from g2lc.support.files import replacing
from g2lc.support.settings import Count, Positive, Size
from g2lc.support.validation import Named
from g2lc.tasks.registry import TASKS

RESULTS = "results.md"


@dataclass(frozen=True)
class Training:
    """A model that a study trains."""

    kind: Literal["lm", "recognizer", "generator", "vae"]
    data: str
    minutes: Positive | None = None
    config: str | None = None
    domain: str | None = None  # as in a generator's recipe, but inside the data folder
    start: str | None = None  # and these two may name models of the study
    reward: str | None = None


@dataclass(frozen=True)
class Stage(Comparison):
    """A comparison on `rows` rows of a file. A model's name may be one that the study trains."""

    input: str = ""
    skip: Count = 0
    rows: Size | None = None
    repairs: bool = False  # whether the rows are open repairs of the file's references

    def read(self, data: Path) -> list[Row]:
        file = data / self.input
        all_rows = RowFile(file, str(file), TASKS[self.task].main_field, columns=Columns())
        rows: Iterable[Row] = islice(all_rows, self.skip, None)
        if self.repairs:
            rows = map(Row, repair_rows(text for row in rows for text in references_of(row.fields)[:1]))
        return list(islice(rows, self.rows))


@dataclass(frozen=True)
class Shrink:
    """Makes a study quick enough to test, and its figures meaningless."""

    rows: Size
    steps: Size  # of training, and of each search
    judge_sentences: Size
    training: Mapping[str, Any]  # laid over every training recipe


@dataclass(frozen=True)
class Study:
    """Models to train and comparisons to run. Paths are inside the data folder."""

    stages: Named[Stage]
    models: Named[Training] = field(default_factory=dict)
    judge: str | None = None  # the text to build a trigram judge from
    judged_by: str | None = None  # or else a judge that is ready, as `--judge` takes it
    shrink: Shrink | None = None


def _trained(study: Study, name: str | None, data: Path, out: Path, hardware: Hardware) -> str | None:
    """Return the folder of one of the study's models, trained if need be. Any other name stays as it is."""
    if name is None or name not in study.models:
        return name
    training = study.models[name]
    folder = out / "models" / name
    if (folder / CONFIG).exists():
        return str(folder)
    config = settings.read(training.config or {}, "train")
    if study.shrink:
        config = settings.merge(config, study.shrink.training)
    if training.start:
        config["start"] = _trained(study, training.start, data, out, hardware)
    if training.reward:
        config["reward"] = _trained(study, training.reward, data, out, hardware)
    if training.domain:
        config["domain"] = str(data / training.domain)
    options: dict[str, Any] = {
        "data": {"source": str(data / training.data)},
        "hardware": {"accelerator": hardware.accelerator},
    }
    if study.shrink:
        options["schedule"] = {"minutes": None, "steps": study.shrink.steps}
    elif training.minutes is not None:
        options["schedule"] = {"minutes": training.minutes, "steps": None}
    print(f"training {name}", file=sys.stderr)
    values = read_recipe(training.kind, config, on_gpu=False)
    train_model(training.kind, settings.merge(values, options), folder, overwrite=False)
    return str(folder)


def _judge(study: Study, data: Path, out: Path) -> Judge | None:
    folder = out / "models" / "judge"
    if study.judge and not (folder / ARPA).exists():
        print("building the judge", file=sys.stderr)
        build_judge(data / study.judge, folder, sentences=study.shrink.judge_sentences if study.shrink else None)
    return open_judge(str(folder)) if study.judge else None


def _ready(study: Study, stage: Stage, data: Path, out: Path, hardware: Hardware) -> Stage:
    def found(models: Models) -> Models:
        return Models(**{role: _trained(study, name, data, out, hardware) for role, name in asdict(models).items()})

    entries = {label: replace(e, models=e.models and found(e.models)) for label, e in stage.entries.items()}
    stage = replace(stage, models=found(stage.models), entries=entries)
    return replace(stage, rows=study.shrink.rows, steps=study.shrink.steps) if study.shrink else stage


def reproduce(
    config: str, data: Path, out: Path, hardware: Hardware, only: Sequence[str], judge_name: str | None, overwrite: bool
) -> Path:
    """Each model, the judge and each entry is a stage of its own, which a later call finds done or goes on with."""
    study = settings.build(Study, settings.read(config, "studies"))
    stages = study.stages
    for name in only:
        if name not in stages:
            raise ConfigError(f"the study has no stage {name!r}; {settings.suggest(name, stages)}")
    chosen = {name: stage for name, stage in stages.items() if name in (only or stages)}
    for stage in chosen.values():
        if not (data / stage.input).is_file():
            raise DataError(f"{data / stage.input} does not exist; docs/reference/studies.md lists the files")
    judge_name = judge_name or study.judged_by
    judge = open_judge(judge_name, hardware, out / JUDGED) if judge_name else _judge(study, data, out)
    for name, stage in chosen.items():
        stage = _ready(study, stage, data, out, hardware)
        summary = compare(stage, rows := stage.read(data), out / name, hardware, judge, overwrite)
        opening = (
            f"## {stage.title or name}\n\n{len(rows)} rows from row {stage.skip + 1} of `{stage.input}`. "
            f"{describe_budget(stage)} Machine: {describe_machine(hardware)}. Plots: `{name}/{REPORT}`.\n"
        )
        outcome = "".join(f"- {line}\n" for line in verdict(summary))
        _write(out / name / RESULTS, [opening, outcome, *(table.markdown() for table in tables(summary))])
        pages = (out / done / RESULTS for done in stages)
        warning = ["This is the small size: it shows that everything runs, and no more.\n"] if study.shrink else []
        _write(out / RESULTS, ["# Results\n", *warning, *(p.read_text(encoding="utf-8") for p in pages if p.exists())])
    return out / RESULTS


def _write(path: Path, parts: Sequence[str]) -> None:
    with replacing(path) as draft:
        draft.write_text("\n".join(parts), encoding="utf-8")
