"""Finds the examples on a page of the manual, and writes outputs back into it. CONTRIBUTING.md gives the format."""

import doctest
import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent

TRAINED = "trained"
TEXT_VARIES = "trained, text varies"
SERVER = "server"
NOT_RUN = "not run"

_MARKER = re.compile(r"<!--\s*example\b:?\s*(.*?)\s*-->", re.DOTALL)
_TITLE = re.compile(r'\btitle="([^"]+)"')
_EXITS = re.compile(r"#\s*exits (\d+)\s*$")
_LANGUAGES_NOT_RUN = {"sh", "bash", "shell", "zsh", "shell-session", "sh-session", "py", "python3"}
_LOOKS_LIKE_AN_EXAMPLE = re.compile(r"^(\$ |>>> |(\.venv/bin/)?g2lc [a-z]|make [a-z]|curl )", re.MULTILINE)


class PageError(Exception):
    """A page has a block or a marker that the tests cannot run."""


@dataclass(frozen=True)
class Example:
    """One thing to run, or one file to write. Lines are counted from 0."""

    kind: str  # "command", "doctest", "script" or "file"
    source: str
    line: int
    marker: str = ""
    shown: str = ""  # the output that the page shows
    shown_at: range = range(0)  # the lines of that output
    status: int = 0  # the exit status that a command should have
    title: str = ""  # the name of a file


def manual_pages():
    """Return every page that users read."""
    return [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def read_examples(text):
    """Return the examples of a page in order, without those that are marked as not run."""
    examples = []
    marker = ""
    for token in MarkdownIt().parse(text):
        if token.type == "fence":
            examples += _examples_in_block(token, marker)
            marker = ""
        elif token.type == "html_block":
            marker = _read_marker(token) or marker
        elif marker and token.map:
            raise PageError(f"line {token.map[0] + 1}: no block follows the marker {marker!r}")
    if marker:
        raise PageError(f"no block follows the last marker, {marker!r}")
    return examples


def file_shown(page, title):
    """Return the content of the block with this title on a page, whose path starts from the repository's root."""
    examples = read_examples((ROOT / page).read_text(encoding="utf-8"))
    (content,) = (example.source for example in examples if example.title == title)
    return content


def with_outputs(text, outputs):
    """Return the page with other outputs in place of those shown. `outputs` maps an example to its new output."""
    lines = text.split("\n")
    for example in sorted(outputs, key=lambda example: example.line, reverse=True):
        indent = re.match(r"\s*", lines[example.line])[0]
        blank = f"{indent}<BLANKLINE>" if example.kind == "doctest" else ""
        new_lines = [indent + line if line else blank for line in outputs[example].splitlines()]
        lines[example.shown_at.start : example.shown_at.stop] = new_lines
    return "\n".join(lines)


def _read_marker(token):
    """Return the marker that a block of HTML holds, or "" if it holds none."""
    found = _MARKER.search(token.content)
    if not found:
        return ""
    if found[1] in (TRAINED, TEXT_VARIES, SERVER):
        return found[1]
    if re.match(rf"{NOT_RUN}, \S", found[1]):
        return NOT_RUN
    raise PageError(f"line {token.map[0] + 1}: unknown marker {found[0]}")


def _examples_in_block(token, marker):
    first_line = token.map[0] + 1
    language = token.info.partition(" ")[0].lower()
    title = _TITLE.search(token.info)
    if marker == NOT_RUN:
        return []
    if title:
        return [Example("file", token.content, first_line, title=title[1])]
    if language == "console":
        return _commands(token.content.splitlines(), first_line, marker)
    if language == "pycon":
        return _doctests(token.content, first_line, marker)
    if language == "python":
        return [Example("script", token.content, first_line, marker)]
    hides_an_example = language in ("", "text") and _LOOKS_LIKE_AN_EXAMPLE.match(token.content)
    if language in _LANGUAGES_NOT_RUN or hides_an_example or marker:
        raise PageError(f"line {first_line}: this block would not be run; make it console, pycon or python")
    return []


def _commands(lines, first_line, marker):
    starts = [number for number, line in enumerate(lines) if line.startswith("$ ")]
    if starts[:1] != [0]:
        raise PageError(f"line {first_line}: a console block must open with `$ `")
    commands = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        output_start = start + 1
        while output_start < end and lines[output_start - 1].endswith("\\"):
            output_start += 1
        output_end = end
        while output_end > output_start and not lines[output_end - 1].strip():
            output_end -= 1
        source = "\n".join(lines[start:output_start]).removeprefix("$ ")
        shown = "\n".join(lines[output_start:output_end])
        shown_at = range(first_line + output_start, first_line + output_end)
        exits = _EXITS.search(source)
        status = int(exits[1]) if exits else 0
        commands.append(Example("command", source, first_line + start, marker, shown, shown_at, status))
    return commands


def _doctests(content, first_line, marker):
    try:
        parsed = doctest.DocTestParser().get_examples(content)
    except ValueError as error:
        raise PageError(f"line {first_line}: {error}") from None
    if not content.startswith(">>> "):
        raise PageError(f"line {first_line}: a pycon block must open with `>>> `")
    lines = content.splitlines()
    examples = []
    for one in parsed:
        output_start = one.lineno + 1
        while output_start < len(lines) and lines[output_start].startswith("..."):
            output_start += 1
        output_start += first_line
        shown_at = range(output_start, output_start + one.want.count("\n"))
        shown = one.want.replace("<BLANKLINE>", "")
        examples.append(Example("doctest", one.source, first_line + one.lineno, marker, shown, shown_at))
    return examples
