"""The command line's grammar."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from g2lc.cli.flags import Parser, add_models, add_precision, add_recipe, add_show_rules, encoding
from g2lc.cli.style_arguments import STYLE_COMMANDS
from g2lc.constraints.fields import FIELDS
from g2lc.data.io.requests import FORMATS
from g2lc.data.training.fetching import FOLDER
from g2lc.recipe import COMPARED_EVALUATIONS, COMPARED_SECONDS, TRAINABLE
from g2lc.support.limits import ROW_SECONDS
from g2lc.tasks.registry import TASKS, fields_of
from g2lc.tasks.revise import REVISE
from g2lc.tasks.task import Task

_ENCODING = "of files that are not in UTF-8, UTF-16 or Windows-1252"
_JUDGE = "`panel`, which says if a text is good; or for the NLL what `g2lc judge` built, a KenLM file, or any model"


def make_parser() -> ArgumentParser:
    """The parser of the `g2lc` command and all its subcommands."""
    parser = Parser("g2lc", description="Write sentences under constraints.")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, task in TASKS.items():
        _add_task(commands.add_parser(name, help=task.summary, description=task.summary), task)
    for name, summary, add_options in (
        ("verify", "check that a text says what its source does", _add_verify),
        *STYLE_COMMANDS,
        ("serve", "answer requests over HTTP, with a page to try them", _add_serve),
        ("data", "fetch the papers' data sets", _add_data),
        ("train", "train a model", _add_train),
        ("evaluate", "score a file of outputs", _add_evaluate),
        ("judge", "build a trigram judge of fluency from text", _add_judge),
        ("compare", "run methods on the same rows, models and budget", _add_compare),
        ("reproduce", "train the papers' models and make their tables", _add_reproduce),
        ("human", "make blinded sheets for people to rate, or score filled ones", _add_human),
    ):
        add_options(commands.add_parser(name, help=summary, description=summary))
    return parser


def _size(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)


def _add_evaluate(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("task", choices=list(TASKS))
    add("--input", required=True, metavar="FILE", help="rows with an `output`, and `references` if there are any")
    add("--encoding", type=encoding, help=_ENCODING)
    add("--inflect", action="store_true", help="any inflection of a keyword counts")
    add("--judge", metavar="MODEL", help=_JUDGE)
    add("--json", action="store_true", help="print one JSON object")


def _add_judge(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", required=True, type=Path, help="a text file with a sentence a line, or a folder of them")
    add("--out", type=Path, default="runs/judge", metavar="FOLDER", help="gets the judge (default: %(default)s)")
    add("--overwrite", action="store_true", help="replace the judge in the folder")


def _add_compare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("task", nargs="?", choices=list(TASKS), default="keywords")
    add("--input", metavar="FILE", help="the rows (default: 16 that come with g2lc)")
    add("--rows", type=_size, metavar="N", help="only the first so many")
    add(
        "--methods", nargs="+", action="extend", metavar="METHOD[:RECIPE]",
        help="all are tested against the first (default: g2lc and cgmh, and on models that you name also g2lc-paper)",
    )  # fmt: skip
    add_models(add)
    add_recipe(add)
    add_precision(add, "auto on the default models, and 32 once you name any")
    _add_study(add, "runs/compare")
    add("--encoding", type=encoding, help=_ENCODING)
    add("--upload-text", action="store_true", help="log the rows and outputs to W&B too, and not just the scores")
    add = parser.add_argument_group("what each editor may spend on a sentence").add_argument
    add("--evaluations", type=_size, metavar="N", help=f"default: {COMPARED_EVALUATIONS} on models that you name")
    add("--seconds", type=float, metavar="S", help=f"default: {COMPARED_SECONDS} on the default models")
    add("--steps", type=int, metavar="N")
    add("--own-budgets", action="store_true", help="whatever each method's recipe says")


def _add_data(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, default=FOLDER, metavar="FOLDER", help="default: %(default)s; the same command resumes it")
    add("--mirror", type=Path, metavar="FOLDER", help="holds copies of the hub's repositories, as OWNER/NAME")


def _add_reproduce(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", type=Path, metavar="FOLDER", help=f"holds the data sets (default: {FOLDER}, fetched if need be)")
    add("--study", default="papers", help="papers (the default), small, modern, modern-gpu, or a YAML file")
    add("--only", nargs="+", action="extend", default=[], metavar="STAGE", help="run just these comparisons")
    _add_study(add, "runs/reproduce")


def _add_study(add: Any, out: str) -> None:
    add("--out", type=Path, default=out, metavar="FOLDER", help=f"default: {out}; the same command resumes it")
    add("--judge", metavar="MODEL", help=_JUDGE)
    add("--overwrite", action="store_true", help="search again, and replace outputs that came from other settings")
    add("--accelerator", help="auto, cpu, gpu or mps")


def _add_human(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    add = actions.add_parser("export", help="write a blinded, shuffled sheet").add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="each system's outputs for the same rows")
    add("--out", required=True, type=Path, metavar="FOLDER", help="gets the sheet, its instructions and its key")
    add("--rows", type=_size, metavar="N", help="a random sample of so many rows")
    add("--seed", type=int, default=0, metavar="N")
    add = actions.add_parser("score", help="read filled sheets back").add_argument
    add("sheets", nargs="+", type=Path, metavar="SHEET", help="one for each rater")
    add("--key", required=True, type=Path, help="the export's folder, or its key.json")
    add("--json", action="store_true", help="print one JSON object")


def _add_task(parser: ArgumentParser, task: Task) -> None:
    main = FIELDS[task.main_field]
    parser.add_argument("text", nargs="*", metavar=task.main_field.upper(), help=main.help)
    add = parser.add_argument_group("constraints (a row's lists add to these, and its other fields win)").add_argument
    for name in fields_of(task):
        field, flag = FIELDS[name], f"--{name.replace('_', '-')}"
        if field.metavar is None:
            add(flag, action="store_true", default=None, help=field.help)
        elif field.metavar == "WORD":
            add(flag, nargs="+", action="extend", default=[], metavar="WORD", help=field.help)
        elif field.metavar == "FILE":
            add(flag, action="append", type=Path, metavar="FILE", help=field.help)
        elif name != task.main_field or name == "instruction":  # one instruction may serve a whole file
            add(flag, metavar=field.metavar, help=field.help)
    add_show_rules(add)
    add = parser.add_argument_group("files").add_argument
    add("--input", metavar="FILE", help="text, JSON Lines, JSON, CSV, TSV, .xlsx or Parquet; - is standard input")
    add("--input-format", choices=(*FORMATS, "document"), help="where the name does not tell; a document is one source")
    add("--encoding", type=encoding, help=_ENCODING)
    if task is REVISE:
        add("--check", action="store_true", help="list each violation and change nothing; exit 1 if there is one")
    _add_output(add)
    add("--trace", action="store_true", help="show each step of the search")
    _add_run(_add_search(parser, "toward" in task.own_fields))


def _add_output(add: Any) -> None:
    add(
        "--output",
        metavar="FILE",
        help=".jsonl, .json, .csv, .tsv, .xlsx, .parquet or .txt; the same command resumes it",
    )
    add("--overwrite", action="store_true", help="replace output that came from other input or settings")
    add("--json", action="store_true", help="print whole rows as JSON Lines")


def _add_verify(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("texts", nargs="*", metavar="SOURCE TEXT", help="the original, and the text that should say the same")
    add("--allow-omissions", action="store_true", help="the text may leave details out, as a summary does")
    add = parser.add_argument_group("files, whose rows have a `source` and an `output`").add_argument
    add("--input", metavar="FILE", help="JSON Lines, JSON, CSV, TSV, .xlsx or Parquet; - is standard input")
    add("--input-format", choices=[name for name in FORMATS if name != "text"], help="where the name does not tell")
    add("--encoding", type=encoding, help=_ENCODING)
    _add_output(add)
    add = parser.add_argument_group("the check").add_argument
    add("--recognizer", metavar="MODEL", help="another entailment model: a folder or a Hugging Face name")
    add_precision(add, "auto for the default model, and 32 for one that you name")
    _add_run(add)


def _add_search(parser: ArgumentParser, toward: bool) -> Any:
    add = parser.add_argument_group("search (naming any model turns the pretrained defaults off)").add_argument
    add("--method", help="g2lc (the default), g2lc-paper, cgmh, upsa, gbs, dba, beam, or another of docs/methods.md")
    add_models(add)
    if toward:
        add("--classifier", metavar="MODEL", help="for --toward; it leaves the other defaults on (default: sentiment)")
    add("--steps", type=int, metavar="N", help="editing steps")
    add_precision(add, "auto for the default models, and 32 for those that you name")
    return add


def _add_serve(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="any but a loopback address needs G2LC_TOKEN (default: %(default)s)")
    add("--port", type=int, default=8000, metavar="N", help="0 takes a free one (default: %(default)s)")
    add(
        "--allow-host", action="append", default=[], metavar="NAME",
        help="a further name to answer to, such as a proxy passes on; with G2LC_TOKEN any is",
    )  # fmt: skip
    add(
        "--time-limit", type=_size, default=ROW_SECONDS, metavar="S",
        help="the seconds of work after which a row is given up (default: %(default)s)",
    )  # fmt: skip
    add = _add_search(parser, toward=True)
    add_recipe(add)
    add("--accelerator", help="auto, cpu, gpu or mps")


def _add_train(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", choices=TRAINABLE)
    add("--data", help="a file, a folder with train and valid files, or a data set on the hub")
    add("--out", metavar="FOLDER", help="gets the model (default: runs/MODEL); the same command resumes it")
    add("--minutes", type=float, help="the budget, learning-rate decay included")
    add("--steps", type=int, metavar="N", help="the budget in steps")
    add("--overwrite", action="store_true", help="replace the model or unfinished run in the folder")
    _add_run(add)


def _add_run(add: Any) -> None:
    add_recipe(add)
    add("--accelerator", help="auto, cpu, gpu or mps")
    add("--devices", type=int, metavar="N", help="GPUs or CPU processes on each node")
    add("--nodes", type=int, metavar="N", help="machines, each started with the same command")
