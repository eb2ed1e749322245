"""The command line's grammar. That of `check` and `fix` is in `style_arguments.py`."""

from argparse import ArgumentParser, ArgumentTypeError, _ActionsContainer
from pathlib import Path
from typing import Any

from g2lc.cli.flags import Parser, add_models, add_precision, add_recipe, add_server, add_show_rules, encoding
from g2lc.cli.style_arguments import STYLE_COMMANDS
from g2lc.data.io.field_types import Kind
from g2lc.data.io.requests import FORMATS
from g2lc.data.training.fetching import FOLDER
from g2lc.recipe import COMPARED_EVALUATIONS, COMPARED_SECONDS, TRAINABLE
from g2lc.request import FIELDS
from g2lc.support.limits import ROW_SECONDS
from g2lc.tasks.registry import TASKS, fields_of
from g2lc.tasks.revise import REVISE
from g2lc.tasks.task import Task

Group = _ActionsContainer  # a parser, or a group of its arguments

# How argparse takes the flag of each kind of request field. The values are checked later, as those of a row are.
_FLAG_OPTIONS: dict[Kind, dict[str, Any]] = {
    Kind.TEXT: {"metavar": "TEXT"},
    Kind.TEXTS: {"metavar": "TEXT", "nargs": "+", "action": "extend"},
    Kind.LABEL: {"metavar": "LABEL"},
    Kind.PHRASES: {"metavar": "WORD", "nargs": "+", "action": "extend", "default": []},
    Kind.SWITCH: {"action": "store_true", "default": None},
    Kind.WHOLE_NUMBER: {"metavar": "N"},
    Kind.SHARE: {"metavar": "0..1"},
    Kind.GLOSSARY: {"metavar": "FILE", "action": "append", "type": Path},
}


def make_parser() -> ArgumentParser:
    """Return the parser of the `g2lc` command and all its subcommands."""
    parser = Parser("g2lc", description="Write sentences under constraints.")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, task in TASKS.items():
        _add_task(commands.add_parser(name, help=task.summary, description=task.summary), task)
    others = (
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
    )
    for name, summary, add_arguments in others:
        add_arguments(commands.add_parser(name, help=summary, description=summary))
    return parser


# The arguments of each command


def _add_task(parser: ArgumentParser, task: Task) -> None:
    parser.add_argument("text", nargs="*", metavar=task.main_field.upper(), help=FIELDS[task.main_field].description)

    constraints = parser.add_argument_group("constraints (a row's lists add to these, and its other fields win)")
    for name in fields_of(task):
        if name == task.main_field == "source":  # unlike keywords or an instruction, it cannot serve a whole file
            continue
        field = FIELDS[name]
        constraints.add_argument(f"--{name.replace('_', '-')}", help=field.description, **_FLAG_OPTIONS[field.kind])
    add_show_rules(constraints.add_argument)

    files = parser.add_argument_group("files")
    files.add_argument(
        "--input", metavar="FILE", help="text, JSON Lines, JSON, CSV, TSV, .xlsx or Parquet; - is standard input"
    )
    files.add_argument(
        "--input-format", choices=(*FORMATS, "document"), help="where the name does not tell; a document is one source"
    )
    _add_encoding(files)
    if task is REVISE:
        files.add_argument(
            "--check", action="store_true", help="list each violation and change nothing; exit 1 if there is one"
        )
    _add_output(files)
    files.add_argument("--trace", action="store_true", help="show each step of the search")

    search = _add_search(parser, has_classifier="toward" in task.own_fields)
    _add_run(search)


def _add_verify(parser: ArgumentParser) -> None:
    parser.add_argument(
        "texts", nargs="*", metavar="SOURCE TEXT", help="the original, and the text that should say the same"
    )
    parser.add_argument(
        "--allow-omissions", action="store_true", help="the text may leave details out, as a summary does"
    )

    files = parser.add_argument_group("files, whose rows have a `source` and an `output`")
    files.add_argument(
        "--input", metavar="FILE", help="JSON Lines, JSON, CSV, TSV, .xlsx or Parquet; - is standard input"
    )
    formats = [name for name in FORMATS if name != "text"]
    files.add_argument("--input-format", choices=formats, help="where the name does not tell")
    _add_encoding(files)
    _add_output(files)

    check = parser.add_argument_group("the check")
    check.add_argument(
        "--recognizer", metavar="MODEL", help="another entailment model: a folder or a Hugging Face name"
    )
    add_precision(check.add_argument, "auto for the default model, and 32 for one that you name")
    _add_run(check)


def _add_serve(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="127.0.0.1", help="any but a loopback address needs G2LC_TOKEN (default: %(default)s)"
    )
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="0 takes a free one (default: %(default)s)")
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a further name to answer to, such as a proxy passes on; with G2LC_TOKEN any is",
    )
    parser.add_argument(
        "--time-limit",
        type=_positive_number,
        default=ROW_SECONDS,
        metavar="S",
        help="the seconds of work after which a row is given up (default: %(default)s)",
    )
    search = _add_search(parser, has_classifier=True)
    add_recipe(search.add_argument)
    _add_accelerator(search)


def _add_data(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=FOLDER, metavar="FOLDER", help="default: %(default)s; the same command resumes it"
    )
    parser.add_argument(
        "--mirror", type=Path, metavar="FOLDER", help="holds copies of the hub's repositories, as OWNER/NAME"
    )


def _add_train(parser: ArgumentParser) -> None:
    parser.add_argument("model", choices=TRAINABLE)
    parser.add_argument("--data", help="a file, a folder with train and valid files, or a data set on the hub")
    parser.add_argument(
        "--out", metavar="FOLDER", help="gets the model (default: runs/MODEL); the same command resumes it"
    )
    parser.add_argument("--minutes", type=float, help="the budget, learning-rate decay included")
    parser.add_argument("--steps", type=int, metavar="N", help="the budget in steps")
    parser.add_argument("--overwrite", action="store_true", help="replace the model or unfinished run in the folder")
    _add_run(parser)


def _add_evaluate(parser: ArgumentParser) -> None:
    parser.add_argument("task", choices=list(TASKS))
    parser.add_argument(
        "--input", required=True, metavar="FILE", help="rows with an `output`, and `references` if there are any"
    )
    _add_encoding(parser)
    parser.add_argument("--inflect", action="store_true", help="any inflection of a keyword counts")
    _add_judge_choice(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def _add_judge(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--data", required=True, type=Path, help="a text file with a sentence a line, or a folder of them"
    )
    parser.add_argument(
        "--out", type=Path, default="runs/judge", metavar="FOLDER", help="gets the judge (default: %(default)s)"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace the judge in the folder")


def _add_compare(parser: ArgumentParser) -> None:
    parser.add_argument("task", nargs="?", choices=list(TASKS), default="keywords")
    parser.add_argument("--input", metavar="FILE", help="the rows (default: 16 that come with g2lc)")
    parser.add_argument("--rows", type=_positive_number, metavar="N", help="only the first so many")
    parser.add_argument(
        "--methods",
        nargs="+",
        action="extend",
        metavar="METHOD[:RECIPE]",
        help="all are tested against the first (default: g2lc and cgmh, and on models that you name also g2lc-paper)",
    )
    add_models(parser.add_argument)
    add_recipe(parser.add_argument)
    add_precision(parser.add_argument, "auto on the default models, and 32 once you name any")
    _add_study(parser, "runs/compare")
    _add_encoding(parser)
    parser.add_argument(
        "--upload-text", action="store_true", help="log the rows and outputs to W&B too, and not just the scores"
    )

    budget = parser.add_argument_group("what each editor may spend on a sentence")
    budget.add_argument(
        "--evaluations",
        type=_positive_number,
        metavar="N",
        help=f"default: {COMPARED_EVALUATIONS} on models that you name",
    )
    budget.add_argument("--seconds", type=float, metavar="S", help=f"default: {COMPARED_SECONDS} on the default models")
    budget.add_argument("--steps", type=int, metavar="N")
    budget.add_argument("--own-budgets", action="store_true", help="whatever each method's recipe says")


def _add_reproduce(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--data", type=Path, metavar="FOLDER", help=f"holds the data sets (default: {FOLDER}, fetched if need be)"
    )
    parser.add_argument(
        "--study", default="papers", help="papers (the default), small, modern, modern-gpu, or a YAML file"
    )
    parser.add_argument(
        "--only", nargs="+", action="extend", default=[], metavar="STAGE", help="run just these comparisons"
    )
    _add_study(parser, "runs/reproduce")


def _add_human(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)

    export = actions.add_parser("export", help="write a blinded, shuffled sheet")
    export.add_argument("files", nargs="+", type=Path, metavar="FILE", help="each system's outputs for the same rows")
    export.add_argument(
        "--out", required=True, type=Path, metavar="FOLDER", help="gets the sheet, its instructions and its key"
    )
    export.add_argument("--rows", type=_positive_number, metavar="N", help="a random sample of so many rows")
    export.add_argument("--seed", type=int, default=0, metavar="N")

    score = actions.add_parser("score", help="read filled sheets back")
    score.add_argument("sheets", nargs="+", type=Path, metavar="SHEET", help="one for each rater")
    score.add_argument("--key", required=True, type=Path, help="the export's folder, or its key.json")
    score.add_argument("--json", action="store_true", help="print one JSON object")


# Arguments that several commands have


def _add_search(parser: ArgumentParser, has_classifier: bool) -> Group:
    """Add the group of the method and its models, and return it."""
    search = parser.add_argument_group("search")
    search.add_argument(
        "--method",
        help="g2lc (the default), cgmh, upsa, another of docs/reference/methods.md, or your own file.py:Class",
    )
    add_models(search.add_argument)
    add_server(search.add_argument)
    if has_classifier:
        search.add_argument("--classifier", metavar="MODEL", help="gives the labels of --toward (default: sentiment)")
    search.add_argument("--steps", type=int, metavar="N", help="editing steps")
    add_precision(search.add_argument, "auto for the default models, and 32 for those that you name")
    return search


def _add_output(group: Group) -> None:
    group.add_argument(
        "--output",
        metavar="FILE",
        help=".jsonl, .json, .csv, .tsv, .xlsx, .parquet or .txt; the same command resumes it",
    )
    group.add_argument("--overwrite", action="store_true", help="replace output that came from other input or settings")
    group.add_argument("--json", action="store_true", help="print whole rows as JSON Lines")


def _add_run(group: Group) -> None:
    add_recipe(group.add_argument)
    _add_accelerator(group)
    group.add_argument("--devices", type=int, metavar="N", help="GPUs or CPU processes on each node")
    group.add_argument("--nodes", type=int, metavar="N", help="machines, each started with the same command")


def _add_study(group: Group, out: str) -> None:
    group.add_argument(
        "--out", type=Path, default=out, metavar="FOLDER", help=f"default: {out}; the same command resumes it"
    )
    _add_judge_choice(group)
    group.add_argument(
        "--overwrite", action="store_true", help="search again, and replace outputs that came from other settings"
    )
    _add_accelerator(group)


def _add_judge_choice(group: Group) -> None:
    group.add_argument(
        "--judge",
        metavar="MODEL",
        help="`panel`, which says if a text is good; "
        "or for the NLL what `g2lc judge` built, a KenLM file, or any model",
    )


def _add_accelerator(group: Group) -> None:
    group.add_argument("--accelerator", help="auto, cpu, gpu or mps")


def _add_encoding(group: Group) -> None:
    group.add_argument("--encoding", type=encoding, help="of files that are not in UTF-8, UTF-16 or Windows-1252")


def _positive_number(text: str) -> int:
    """Return an argument as a whole number from 1 up."""
    if not text.isdecimal() or int(text) == 0:
        raise ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)
