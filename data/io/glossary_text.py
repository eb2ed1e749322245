"""A glossary's text as rows: lines of pairs, a table with any delimiter, or one in Markdown."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence

from g2lc.data.io.glossary_header import has_headings
from g2lc.data.io.glossary_table import PAIR_MARK, Line
from g2lc.data.io.tables import HEADER_WITHIN, split_line
from g2lc.errors import DataError
from g2lc.support.limits import GLOSSARY_ENTRIES
from g2lc.text.cells import LIST_MARKER

_DELIMITERS = "\t;,|"  # of two that fit as well, the first counts
_MOST_LINES = 4 * GLOSSARY_ENTRIES
_SAMPLE = 200  # lines
_MARKDOWN_RULE = re.compile(r"(?=.*\|)(?=.*--)[\s|:-]++")
_EMPHASIS = re.compile(r"(\*\*|\*|__|~~)(\w.*)\1")
_COLUMN_GAP = re.compile(r"(?<=\S) {2,}+(?=\S)")
_Split = Mapping[str, Sequence[Sequence[str]]]  # the first lines' cells, under each delimiter


def text_rows(text: str, name: str) -> Iterator[Line]:
    """The rows of a text whose lines end in "\\n"."""
    lines = re.sub(r"\A\"?sep=.\"?$", "", text, flags=re.MULTILINE).split("\n")
    if len(lines) > _MOST_LINES:
        raise DataError(f"{name} has too many lines; the limit is {GLOSSARY_ENTRIES:,} entries")
    if (longest := max(lines, key=len)) and sum(map(longest.count, _DELIMITERS)) > GLOSSARY_ENTRIES:
        raise DataError(f"{name}, line {lines.index(longest) + 1} has more than {GLOSSARY_ENTRIES:,} cells")
    places = [f"{name}, line {number}" for number in range(1, len(lines) + 1)]
    if any(map(_MARKDOWN_RULE.fullmatch, lines[:_SAMPLE])):
        return _markdown_rows(lines, places)
    sample = [line for line in lines[: 10 * _SAMPLE] if line.strip(" \t,;") and not line.startswith("# ")][:_SAMPLE]
    split = {mark: [split_line(line, mark) or line.split(mark) for line in sample] for mark in _DELIMITERS}
    headed = _delimiter_of_header(sample, split)
    if delimiter := headed or _likeliest_delimiter(sample, split):
        return _delimited_rows(lines, places, delimiter, bool(headed))
    cells = ([line] if PAIR_MARK.search(line) else _COLUMN_GAP.split(LIST_MARKER.sub("", line)) for line in lines)
    return map(Line, places, cells)


def _delimiter_of_header(sample: Sequence[str], split: _Split) -> str | None:
    lines = (at for at, line in enumerate(sample[:HEADER_WITHIN]) if not PAIR_MARK.search(line))
    return next((mark for at in lines for mark, rows in split.items() if has_headings(rows[at])), None)


def _likeliest_delimiter(sample: Sequence[str], split: _Split) -> str | None:
    """The one that most lines have. None for lines of pairs, and for a list."""
    counts = {mark: sum(len(cells) > 1 for cells in rows) for mark, rows in split.items()}
    best, pairs = max(counts, key=counts.__getitem__), sum(bool(PAIR_MARK.search(line, 1)) for line in sample)
    if pairs >= counts[best]:
        return best if pairs and all(_is_one_cell(cells) for cells in split[best]) else None
    return best


def _is_one_cell(cells: Sequence[str]) -> bool:
    """As a pair is, that a spreadsheet has saved."""
    return sum(map(bool, cells)) == 1


def _delimited_rows(lines: Sequence[str], places: Sequence[str], delimiter: str, is_headed: bool) -> Iterator[Line]:
    """With no header, a line whose first cell has a pair's mark is pairs. Between tabs, a lone quote is text."""
    at = 0
    while at < len(lines):
        following = (f"{lines[number]}\n" for number in range(at, len(lines)))
        reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells, used = next(reader), reader.line_num
        except csv.Error as error:
            if delimiter != "\t" or reader.line_num > _SAMPLE:
                raise DataError(f"{places[at]}: a quote is not closed where its cell ends ({error})") from None
            cells, used = lines[at].split("\t"), 1
        if used > 1 and delimiter == "\t" and any("\t" in cell for cell in cells):
            cells, used = lines[at].split("\t"), 1
        is_pair = not is_headed and sum(map(bool, cells)) > 1 and re.search(rf"\w ?{PAIR_MARK.pattern} ?\w", cells[0])
        yield Line(places[at], [lines[at]] if is_pair else cells, is_split=delimiter != "\t")
        at += used


def _markdown_rows(lines: Sequence[str], places: Sequence[str]) -> Iterator[Line]:
    """The prose round the tables is passed over, but for what could be a rule."""
    for line, place in zip(lines, places, strict=True):
        if "|" in line and not _MARKDOWN_RULE.fullmatch(line):
            cells = [cell.replace("\\|", "|").strip() for cell in re.split(r"(?<!\\)\|", line.strip().strip("|"))]
            plain = (match[2] if (match := _EMPHASIS.fullmatch(cell[:500])) else cell for cell in cells)
            yield Line(place, [re.sub(r"<br ?/?>", "\n", cell) for cell in plain], is_split=True)
        elif "|" not in line and PAIR_MARK.search(line, 1):
            yield Line(place, [line])
        elif "|" not in line and LIST_MARKER.match(line):
            raise DataError(f"{place}: a list stands outside the table; move it into the table, or delete it")
