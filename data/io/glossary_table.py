"""A glossary's entries from rows of cells, wherever these come from. What could be read in two ways is refused."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from g2lc.data.io.glossary_capitals import without_habitual_capitals
from g2lc.data.io.glossary_header import ADVICE, Layout, is_header, is_surely_header, layout_of
from g2lc.data.io.tables import HEADER_WITHIN
from g2lc.errors import DataError
from g2lc.glossary.entries import Entry
from g2lc.support.limits import GLOSSARY_ENTRIES
from g2lc.text.cells import LIST_MARKER, is_pattern, tidied, unquoted

PAIR_MARK = re.compile(r"(?<![=<>!-])(?:={1,2}+>|-{1,2}+>|[–—]>|[→⟶⇒➔➜➡]\ufe0f?|=)(?![=>])")
_NEXT_PAIR = re.compile(r"[;,](?=[^;,]*+$)")
_TITLE = re.compile(r"(?i).*:|.*\b(?:glossary|terminology|style|terms|word list)\b.*")
_OTHER_PAIR = re.compile(r"\S:\s|\s[-–—<>]\s|<-|[←⇐]|\w, not \w|\w (?:instead of|rather than) \w")
_FILE = re.compile(r"\S+\.(?:csv|tsv|txt|xlsx|json|ya?ml|parquet)")
_SEVERAL = re.compile(r"[^\W\d](?:[,;] ?| / )\w|(?<=[a-z]{3})\.?;")
_REMARK = re.compile(r"\w \(([a-z][^()]*)\)$")
_NO_REPLACEMENT = re.compile(r"(?i)[(\[<](?:delete|remove|omit|avoid|none|nothing|blank|empty)(?: it)?[)\]>]")
_MAYBE_NONE = ("n/a", "#n/a", "nan", "tbd", "todo", "(n/a)")
_FINE = frozenset("approved preferred allowed permitted admitted acceptable recommended ok".split())
_YES, _NO = ("true", "yes", "y", "x", "1", "1.0", "always", "✓", "✔"), ("", "none", "false", "no", "n", "0", "0.0")
_AS_WRITTEN = "or put it in 'single quotes' if it is meant as written"


class Line(NamedTuple):
    """A row of a table. One that `is_pair` was written as `term = replacement`."""

    place: str
    cells: Sequence[str]
    is_pair: bool = False
    faults: Mapping[int, str] = {}  # why a cell has no value to go by
    is_split: bool = False  # at a delimiter, so that one too many moves its cells

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Table:
    """The rows below a glossary's header, and what that says."""

    def __init__(self, lines: Iterable[Line], name: str) -> None:
        filled = (line for line in map(_stripped, lines) if any(line.cells) or line.faults)
        rows = list(islice(chain.from_iterable(map(_as_pairs, filled)), GLOSSARY_ENTRIES + HEADER_WITHIN))
        if len(rows) == GLOSSARY_ENTRIES + HEADER_WITHIN:
            raise DataError(f"{name} has too many glossary entries; the limit is {GLOSSARY_ENTRIES:,}")
        self._has_pairs = any(line.is_pair for line in rows)
        self.layout, self.rows = _headed(rows)

    def __iter__(self) -> Iterator[Entry]:
        entries = list(self._as_written())
        is_quoted = any(cell.startswith("'") for line in self.rows for cell in line.cells)
        return iter(entries if is_quoted else without_habitual_capitals(entries))

    def _as_written(self) -> Iterator[Entry]:
        layout, rows = self.layout, _without_full_stops(self.rows)
        for at, line in enumerate(rows):
            if line.is_pair:
                yield from _entries(line, layout if self._is_headed_by_a_pair() else Layout())
            elif tuple(line.cells) == layout.header:
                continue
            elif is_surely_header(line.cells):  # two tables, one after the other
                layout = layout_of(line.cells, _cells(rows[at + 1 : at + HEADER_WITHIN]), line.place)
            elif len(line.filled) == 1 and not layout.header and self._is_title(line, at):
                continue
            else:
                yield from _entries(line, layout)

    def _is_headed_by_a_pair(self) -> bool:
        return len(self.layout.header) == 2 and self.rows[0].is_pair

    def _is_title(self, line: Line, at: int) -> bool:
        """A lone phrase is a ban, but among pairs it more likely lacks its mark."""
        text = line.filled[0]
        if (at == 0 and len(self.rows) > 1 and _TITLE.fullmatch(text)) or (self._has_pairs and text.endswith(":")):
            return True
        if _FILE.fullmatch(text):
            raise DataError(f"{line.place}: {text[:60]!r} names a file; give its entries, not its name")
        if self._has_pairs or _OTHER_PAIR.search(text):
            raise DataError(f"{line.place}: write {text[:60]!r} as `term = replacement`, or as `term =` to ban it")
        return False


def _cells(lines: Sequence[Line]) -> list[Sequence[str]]:
    return [line.cells for line in lines]


def _stripped(line: Line) -> Line:
    """Without a comment, a list's marker or empty cells at its end. The lines inside a cell stay."""
    unlisted = (LIST_MARKER.sub("", cell).splitlines() if cell else () for cell in line.cells)
    cells = ["\n".join(filter(None, map(tidied, lines))) for lines in unlisted]
    while cells and not cells[-1]:
        cells.pop()
    is_comment = bool(cells) and re.match(r"(?:#+|//) \w", cells[0]) and not is_surely_header(cells)
    return line._replace(cells=[] if is_comment else cells)


def _as_pairs(line: Line) -> Iterator[Line]:
    """The pairs of a row that is one cell with marks in it, such as `a = b; c = d`. Any other row stays as it is."""
    filled = line.filled
    if len(filled) != 1 or not re.search(rf"[^\s=].*?{PAIR_MARK.pattern}", filled[0][:500]):
        yield line
        return
    for text in filled[0].split("\n"):
        term, *rest = PAIR_MARK.split(re.sub(r" # .*", "", text))
        if not rest:
            yield Line(line.place, [term])
        for number, part in enumerate(rest, 1):
            replacement, *following = _NEXT_PAIR.split(part) if number < len(rest) else [part, ""]
            if not following:
                raise DataError(f"{line.place}: a line has two marks; put ; between one pair and the next")
            yield Line(line.place, [term.strip(" ,;"), replacement.strip(" ,;")], is_pair=True)
            term = following[0]


def _without_full_stops(rows: Sequence[Line]) -> Sequence[Line]:
    """A list in which each pair ends as a sentence does."""
    if len(rows) > 1 and all(line.is_pair and re.search(r"(?<![.\w])[a-z]+\.$", line.cells[1]) for line in rows):
        return [line._replace(cells=[line.cells[0], line.cells[1][:-1]]) for line in rows]
    return rows


def _headed(rows: Sequence[Line]) -> tuple[Layout, Sequence[Line]]:
    """The layout, and the rows below the header."""
    if (at := _header_among(rows)) is not None:
        return layout_of(rows[at].cells, _cells(rows[at + 1 :]), rows[at].place), rows[at + 1 :]
    first = rows[0].filled if rows else []
    has_columns = any(len(line.filled) > 1 and not line.is_pair for line in rows[:HEADER_WITHIN])
    if has_columns and len(first) == 1 and first[0][0].isupper() and not _TITLE.fullmatch(first[0]):
        raise DataError(f"{rows[0].place} may be a title or a ban; below any title, {ADVICE}")
    margin = min((next((at for at, cell in enumerate(line.cells) if cell), 0) for line in rows), default=0)
    return Layout((margin,), (margin + 1,)), rows


def _header_among(rows: Sequence[Line]) -> int | None:
    """The index of the header. Only titles may stand above it."""
    wide = [at for at, line in enumerate(rows[:HEADER_WITHIN]) if len(line.filled) > 1]
    if not wide:  # a list of bans
        starts = range(2 if len(rows) > 1 and _TITLE.fullmatch(" ".join(rows[0].filled)) else min(1, len(rows)))
        return next((at for at in starts if is_header(rows[at].cells, ())), None)
    first, below = rows[wide[0]], _cells(rows[wide[0] + 1 : 1000])
    if first.is_pair:
        return wide[0] if below and is_surely_header(first.cells) else None
    sure = next((at for at in wide if not rows[at].is_pair and is_surely_header(rows[at].cells)), None)
    if sure is None or is_header(first.cells, ()):
        return wide[0] if is_header(first.cells, below) else None
    for line in (rows[at] for at in wide if at < sure and not _is_preamble(rows[at])):
        raise DataError(f"{line.place} stands above the header; move it below, or delete it")
    return sure


def _is_preamble(line: Line) -> bool:
    """Such as "Owner:" and a name, a date, or headings that span columns."""
    first, *others = line.filled
    return first.endswith(":") or bool(re.search(r"\d{4}", " ".join(others))) or "" in line.cells[1:]


def _entries(line: Line, layout: Layout) -> Iterator[Entry]:
    place, cells = line.place, dict(enumerate(line.cells))
    if fault := next(filter(None, map(line.faults.get, (*layout.terms, *layout.replacements))), None):
        raise DataError(f"{place}: a cell holds {fault}")
    if len(cells) > (len(layout.header) or layout.replacements[0] + 1) and (line.is_split or not layout.header):
        raise DataError(f"{place}: more than a term and its replacement; put | between replacements, and {ADVICE}")
    terms = [term for at in layout.terms for term in _phrases(cells.get(at, ""), place)]
    written = (cells.get(at, "") for at in layout.replacements)
    replacements = [
        text for cell in written if not _NO_REPLACEMENT.fullmatch(cell) for text in _phrases(cell, place, terms)
    ]
    if replacements and not terms:
        raise DataError(f"{place}: the replacement {replacements[0]!r} has no term")
    if not replacements and (fine := _FINE.intersection(cells[at].lower() for at in cells if at not in layout.terms)):
        raise DataError(f"{place}: a term with no replacement is banned, but this one is {min(fine)}; delete its row")
    always = cells.get(layout.always, "").lower() if layout.always is not None else ""
    if always not in (*_YES, *_NO):
        raise DataError(f"{place}: `always` must be yes or no, not {always!r}")
    yield from (Entry(term, tuple(dict.fromkeys(replacements)), place, always in _YES) for term in terms)


def _phrases(cell: str, place: str, terms: Sequence[str] = ()) -> list[str]:
    """The terms in a cell, or the replacements of these `terms`. Lines and `|` separate them."""
    if unquoted(cell) != cell:
        return [tidied(unquoted(cell))]
    refuse_pattern(cell, place)
    parts = [part.strip() for part in re.split(r"[|\n]", cell) if part.strip()] or [cell] * bool(cell)
    for part in (part for part in parts if unquoted(part) == part):
        remark = _REMARK.search(part[-200:])
        if _SEVERAL.search(part) and not re.match(r"[^,;]*, [A-Z]", part):
            raise DataError(f"{place}: {part[:60]!r} may be a list; put | between its items, {_AS_WRITTEN}")
        if (remark and remark[1] not in terms) or (terms and part.lower() in _MAYBE_NONE):
            raise DataError(f"{place}: {part[:60]!r} may be a remark; leave that out, {_AS_WRITTEN}")
    return [tidied(unquoted(part)) for part in parts]


def refuse_pattern(term: str, place: str) -> None:
    if is_pattern(term):
        raise DataError(f"{place}: {term[:60]!r} is a pattern, which only a Vale rule may hold; list its words instead")
