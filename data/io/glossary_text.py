"""A glossary's text as rows: a table with any separator, a table in Markdown, lines of pairs, or a list."""

import re
from collections.abc import Iterator, Sequence

from g2lc.data.io.glossary_header import is_header
from g2lc.data.io.glossary_pairs import holds_pair
from g2lc.data.io.glossary_rows import GlossaryRow
from g2lc.data.io.glossary_table import COMMENT
from g2lc.data.io.tables import DELIMITERS, HEADER_WITHIN, Header, possible_headers, split_line, split_records
from g2lc.errors import DataError
from g2lc.support.limits import GLOSSARY_ENTRIES
from g2lc.text.cells import LIST_MARKER

_MOST_LINES = 4 * GLOSSARY_ENTRIES
_SAMPLE = 200  # lines from which the separator of a table with no header is told
_EXCEL_SEPARATOR_LINE = re.compile(r'"?sep=."?')
_COLUMN_GAP = re.compile(r"(?<=\S) {2,}+(?=\S)")
_MARKDOWN_DASHES = re.compile(r"(?=.*\|)(?=.*--)[\s|:-]++|\|(?: *+:?-:? *+\|){2,} *+")
_MARKDOWN_BAR = re.compile(r"(?<!\\)\|")
_MARKDOWN_EMPHASIS = re.compile(r"(\*\*|\*|__|_|~~)(\w.{0,500})\1")


def text_rows(text: str, name: str) -> Iterator[GlossaryRow]:
    """Return the rows of a text whose lines end in "\\n". `name` is for messages."""
    lines = text.split("\n")
    _check_size(lines, name)
    if _EXCEL_SEPARATOR_LINE.fullmatch(lines[0]):
        lines[0] = ""
    if any(map(_MARKDOWN_DASHES.fullmatch, lines)):
        return _markdown_rows(lines, name)

    header = next(possible_headers(lines[:HEADER_WITHIN], _is_header_of_columns), None)
    if header:
        return _headed_rows(lines, header, name)
    without_comments = ["" if COMMENT.match(line) else line for line in lines]
    delimiter = _most_common_delimiter(without_comments)
    if delimiter:
        return _delimited_rows(lines, Header(0, delimiter, ["term", "replacement"]), name)
    return (GlossaryRow(_place(name, number), _cells_of_line(line)) for number, line in enumerate(without_comments, 1))


def _place(name: str, line: int) -> str:
    return f"{name}, line {line}"


def _check_size(lines: Sequence[str], name: str) -> None:
    if len(lines) > _MOST_LINES:
        raise DataError(f"{name} has too many lines; the limit is {GLOSSARY_ENTRIES:,} entries")
    for number, line in enumerate(lines, 1):
        if len(line) > GLOSSARY_ENTRIES and sum(map(line.count, DELIMITERS)) > GLOSSARY_ENTRIES:
            raise DataError(f"{_place(name, number)} has more than {GLOSSARY_ENTRIES:,} cells")


def _is_header_of_columns(names: Sequence[str]) -> bool:
    return sum(map(bool, names)) > 1 and is_header(names) and not any(map(holds_pair, names))


def _most_common_delimiter(lines: Sequence[str]) -> str | None:
    """Return the separator that most lines have, or None if they are lines of pairs or a list of bans."""
    sample = [line for line in lines if line.strip(" \t,;")][:_SAMPLE]
    counts = {}
    for delimiter in "\t;,|":  # of two that are as common, the first is less likely to stand inside a cell
        counts[delimiter] = sum(len(split_line(line, delimiter) or line.split(delimiter)) > 1 for line in sample)
    best = max(counts, key=counts.__getitem__)
    if counts[best] <= sum(map(holds_pair, sample)):
        return None
    # In a list of bans, "well, actually" is no term with its replacement.
    is_prose = counts[best] == sum(f"{best} " in line for line in sample)
    if is_prose and best == "," and 2 * counts[best] < len(sample):
        return None
    return best


def _cells_of_line(line: str) -> list[str]:
    """Return the cells of a line that has no separator: one, unless runs of spaces align columns."""
    if not holds_pair(line):
        return _COLUMN_GAP.split(LIST_MARKER.sub("", line))
    saved_cell = re.fullmatch(r'"([^"]*+)"[,;\t]*+', line)  # as a spreadsheet saves a pair
    return [saved_cell[1] if saved_cell else line]


def _headed_rows(lines: Sequence[str], header: Header, name: str) -> Iterator[GlossaryRow]:
    """Yield the titles, the header, and the rows below it."""
    for number, line in enumerate(lines[: header.line], 1):
        cells = split_line(line, header.delimiter) or line.split(header.delimiter)
        yield GlossaryRow(_place(name, number), cells)
    yield from _delimited_rows(lines, header, name)


def _delimited_rows(lines: Sequence[str], header: Header, name: str) -> Iterator[GlossaryRow]:
    """Yield the rows below a header. One at line 0 stands for a table that has none."""
    for record in split_records((f"{line}\n" for line in lines), header):
        place = _place(name, record.line)
        line = lines[record.line - 1]
        # A comment may hold the commas of prose. With any other separator in it, it could be a rule.
        if record.length == 1 and COMMENT.match(line) and header.delimiter not in line.replace(", ", ""):
            continue
        if record.error:
            raise DataError(f"{place}: {record.error}")
        is_line_of_pairs = header.line == 0 and len(record.cells) > 1 and holds_pair(record.cells[0])
        if is_line_of_pairs:
            yield GlossaryRow(place, _cells_of_line(line))
        else:
            yield GlossaryRow(place, record.cells, is_delimited=header.delimiter != "\t")


def _markdown_rows(lines: Sequence[str], name: str) -> Iterator[GlossaryRow]:
    """Yield the rows of a page's tables, and its lines of pairs. Its prose is passed over."""
    for number, (line, next_line) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        place = _place(name, number)
        if _MARKDOWN_DASHES.fullmatch(line):
            continue
        if "|" in line:
            cells = _markdown_cells(line)
            is_marked = _MARKDOWN_DASHES.fullmatch(next_line) is not None
            yield GlossaryRow(place, cells, is_marked_header=is_marked, is_delimited=True)
        elif holds_pair(line):
            yield GlossaryRow(place, [line])
        elif LIST_MARKER.match(line):
            raise DataError(f"{place}: a list stands outside the table; move it into the table, or delete it")


def _markdown_cells(line: str) -> list[str]:
    """Return the cells of a table's line, without their emphasis."""
    inside = line.strip().removeprefix("|")
    cells = []
    for written in _MARKDOWN_BAR.split(inside):
        cell = written.replace("\\|", "|").strip()
        emphasis = _MARKDOWN_EMPHASIS.fullmatch(cell)
        if emphasis:
            cell = emphasis[2]
        cells.append(re.sub(r"<br ?/?>", "\n", cell))
    return cells
