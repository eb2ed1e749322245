"""The command line's grammar."""

from argparse import ArgumentParser
from typing import Any

from g2lc.data.rows import FORMATS

_TASKS = {
    "keywords": "write a sentence that holds the keywords",
    "paraphrase": "say a sentence in other words",
    "correct": "mend a sentence's errors with the fewest edits",
}


def make_parser() -> ArgumentParser:
    parser = ArgumentParser("g2lc", description="Write sentences under constraints.", allow_abbrev=False)
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for task, summary in _TASKS.items():
        _add_task(commands.add_parser(task, help=summary, description=summary, allow_abbrev=False), task)
    _add_train(commands.add_parser("train", help="train a model", allow_abbrev=False))
    add = commands.add_parser("evaluate", help="score a file of outputs", allow_abbrev=False).add_argument
    add("task", choices=list(_TASKS))
    add("--input", required=True, metavar="FILE", help="rows with an `output`, and `references` if there are any")
    add("--inflect", action="store_true", help="any inflection of a keyword counts")
    add("--json", action="store_true", help="print one JSON object")
    return parser


def _add_task(parser: ArgumentParser, task: str) -> None:
    if task == "keywords":
        parser.add_argument("text", nargs="*", metavar="KEYWORD", help="a word, 'a phrase', or 'this|that'")
    else:
        parser.add_argument("text", nargs="*", metavar="SOURCE", help="the text")
    add = parser.add_argument_group("constraints (a row's own field wins)").add_argument
    add("--keywords", nargs="+", action="extend", default=[], metavar="WORD", help="must occur, as typed")
    add("--avoid", nargs="+", action="extend", default=[], metavar="WORD", help="must not occur, in any case")
    add("--ordered", action="store_true", default=None, help="the keywords occur in the order given")
    add("--inflect", action="store_true", default=None, help="any inflection counts, for keywords and avoid")
    add("--prefix", metavar="TEXT", help="the result starts with exactly this")
    add("--suffix", metavar="TEXT", help="the result ends with exactly this")
    add("--min-words", metavar="N", help="at least this many words")
    add("--max-words", metavar="N", help="at most this many words")
    add("--n-best", metavar="N", help="how many different results to give")
    add = parser.add_argument_group("files").add_argument
    add("--input", metavar="FILE", help="text, JSON Lines, JSON, CSV or TSV; - is standard input")
    add("--input-format", choices=FORMATS, help="where the name and the first lines do not tell")
    add("--output", metavar="FILE", help=".jsonl, .json, .csv, .tsv or .txt; the same command resumes it")
    add("--overwrite", action="store_true", help="replace output that came from other input or settings")
    add("--json", action="store_true", help="print whole rows as JSON Lines, not just sentences")
    add("--trace", action="store_true", help="show each step of the search")
    add = parser.add_argument_group("search (naming any model turns the pretrained defaults off)").add_argument
    add("--method", help="g2lc (the default), g2lc-paper, cgmh, gbs or dba")
    add("--lm", metavar="MODEL", help="language model: a folder or a Hugging Face name")
    add("--backward-lm", metavar="MODEL", help="backward language model, for CGMH's shortlist")
    add("--generator", metavar="MODEL", help="prompted causal or sequence-to-sequence model")
    add("--recognizer", metavar="MODEL", help="entailment or paraphrase classifier")
    add("--steps", type=int, metavar="N", help="editing steps")
    _add_run(add)


def _add_train(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", choices=["lm"])
    add("--data", help="a file, a folder with train and valid files, or a data set on the hub")
    add("--out", metavar="FOLDER", help="gets the model (default: runs/MODEL); the same command resumes it")
    add("--minutes", type=float, help="the budget, learning-rate decay included")
    add("--steps", type=int, metavar="N", help="the budget in steps")
    add("--overwrite", action="store_true", help="replace the model or unfinished run in the folder")
    _add_run(add)


def _add_run(add: Any) -> None:
    add("--config", metavar="RECIPE", help="a shipped recipe's name or a YAML file, laid over the default")
    add("--seed", type=int, metavar="N")
    add("--accelerator", help="auto, cpu, gpu or mps")
    add("--devices", type=int, metavar="N", help="GPUs or CPU processes on each node")
    add("--nodes", type=int, metavar="N", help="machines, each started with the same command")
