"""The grammar of `check` and `fix`. It imports little, since an editor may run `check` at each save."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from g2lc.cli.flags import Parser, add_models, add_precision, add_recipe, add_server, add_show_rules, encoding


def _add_check(parser: ArgumentParser) -> None:
    add = _add_style(parser)
    add("--format", choices=("text", "json", "github", "sarif"), default="text", help="default: FILE:LINE:COLUMN lines")
    add("--sense", action="store_true", help="ask the critic, and drop the terms that have another sense")


def _add_fix(parser: ArgumentParser) -> None:
    add = _add_style(parser)
    add("--diff", action="store_true", help="print a patch and write nothing; exit 1 if it is not empty")
    add("--accept", action="store_true", help="also put what could not be mended into the baseline")


def _add_style(parser: ArgumentParser) -> Any:
    """Add the options that both commands have, and return the function that adds another."""
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files, and folders less what git ignores")
    add = parser.add_argument_group("rules (they add to those of the nearest .g2lc.yaml)").add_argument
    add("--glossary", action="append", default=[], type=Path, metavar="FILE", help="a table, a mapping or Vale's rules")
    add("--avoid", nargs="+", action="extend", default=[], metavar="WORD", help="must not occur, in any case")
    add("--inflect", action="store_true", help="any inflection of a term counts")
    add("--rules", type=Path, metavar="FILE", help="a rules file to use in place of .g2lc.yaml")
    add("--no-baseline", action="store_true", help="look again at the finds that the baseline accepts")
    add_show_rules(add)
    add = parser.add_argument_group("models (loaded only when a find needs them)").add_argument
    add_models(add)
    add_server(add)
    add_recipe(add)
    add_precision(add, "auto for the default models, and 32 for those that you name")
    add("--accelerator", help="auto, cpu, gpu or mps")
    parser.add_argument("--encoding", type=encoding, help="of files that are not in UTF-8, UTF-16 or Windows-1252")
    return parser.add_argument


STYLE_COMMANDS = (
    ("check", "list where documents break a house style; exit 1 if any does", _add_check),
    ("fix", "bring documents under a house style, in place", _add_fix),
)


def style_parser(command: str) -> ArgumentParser | None:
    """Return the parser of one of these commands alone, or None for any other command."""
    for name, summary, add_options in STYLE_COMMANDS:
        if name == command:
            parser = Parser(f"g2lc {name}", description=summary)
            add_options(parser)
            parser.set_defaults(command=name, version=False)
            return parser
    return None
