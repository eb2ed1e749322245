"""The violations of a house style, for people and for CI: as lines, JSON, GitHub's annotations or SARIF."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from g2lc import __version__
from g2lc.style.finding import Find
from g2lc.text.positions import Positions


class Finding(NamedTuple):
    """A violation at its place in a file. Lines and columns count from 1, and the end lies after it."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str
    rule: str
    message: str
    replacements: tuple[str, ...] = ()

    @classmethod
    def of(cls, file: str, positions: Positions, find: Find, note: str = "", shift: int = 0) -> "Finding":
        """Return the finding for a find. A `note` replaces what the rule says, and `shift` moves the place."""
        if note:
            message = f"{find.text!r} {note} ({find.rule})"
        elif find.entry and find.entry.advice:
            message = f"{find.entry.advice} ({find.entry.origin})"
        else:
            message = f"{find.text!r} breaks {find.rule}"
        message = " ".join(_printable(message).split())
        start = positions[find.start + shift]
        end = positions[find.end + shift]
        return cls(file, *start, *end, find.text, find.rule, message, find.replacements)

    @classmethod
    def of_error(cls, file: str, error: Exception) -> "Finding":
        """Return the finding for a file that cannot be read."""
        return cls(file, 1, 1, 1, 1, "", "error", _printable(str(error)))

    def __str__(self) -> str:
        return f"{_printable(self.file)}:{self.line}:{self.column}: {self.message}"


def _printable(text: str) -> str:
    """Return the text with a space or "…" for each control character, stand-in and byte that is not UTF-8."""
    return "".join(one if one.isprintable() else " " if one.isspace() else "…" for one in text)


def _as_lines(findings: Sequence[Finding]) -> Iterator[str]:
    return map(str, findings)


def _as_json(findings: Sequence[Finding]) -> Iterator[str]:
    yield json.dumps([one._asdict() for one in findings], indent=1)


def _escaped(text: str, marks: str) -> str:
    return "".join(f"%{ord(one):02X}" if one in marks else one for one in text)


def _as_annotations(findings: Sequence[Finding]) -> Iterator[str]:
    for one in findings:
        place = f"line={one.line},col={one.column},endLine={one.end_line},endColumn={one.end_column}"
        file = _printable(_escaped(one.file, "%\r\n:,"))
        message = _escaped(one.message, "%\r\n")
        yield f"::error file={file},{place},title=g2lc::{message}"


def _sarif_result(one: Finding) -> dict[str, Any]:
    region = {"startLine": one.line, "startColumn": one.column, "endLine": one.end_line, "endColumn": one.end_column}
    address = {"uri": quote(one.file.replace("\\", "/"), errors="surrogateescape")}
    return {
        "ruleId": one.rule,
        "level": "error",
        "message": {"text": one.message},
        "locations": [{"physicalLocation": {"artifactLocation": address, "region": region}}],
    }


def _as_sarif(findings: Sequence[Finding]) -> Iterator[str]:
    rules = [{"id": rule} for rule in dict.fromkeys(one.rule for one in findings)]
    run = {
        "tool": {"driver": {"name": "g2lc", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": list(map(_sarif_result, findings)),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    yield json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=1)


REPORTS: dict[str, Callable[[Sequence[Finding]], Iterator[str]]] = {
    "text": _as_lines,
    "json": _as_json,
    "github": _as_annotations,
    "sarif": _as_sarif,
}
