"""Sentences, and pairs of sentences, from the layouts in which people have them."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from g2lc.data.io.lines import kind_of, read_lines
from g2lc.data.io.tables import HEADER_WITHIN, find_header
from g2lc.data.training.corpus import Placed, column_name, table_rows
from g2lc.data.training.headers import find_pair_header
from g2lc.data.training.labels import LabelRules, Verdict
from g2lc.data.training.layout import (
    PAIRED,
    Layout,
    columns_of,
    find_layout,
    negative_columns,
    placeholder_names,
    sentence_columns,
)
from g2lc.errors import DataError

_TEXT_COLUMNS = {"text", "sentence", *(name for names in PAIRED[:4] for name in names)}
_SAMPLE = 1000  # the rows of a stream from which its columns of text are told


class SentenceReader:
    """Reads single sentences, for a language model or a VAE."""

    wants = "a text file with a sentence a line"

    def from_rows(self, rows: Iterable[Placed]) -> Iterator[str]:
        """Yield the text of every text column, so that a file of pairs or triplets serves too."""
        rows = iter(rows)
        for place, row in rows:
            cells = [cell for column, cell in row.items() if column_name(column) in _TEXT_COLUMNS]
            if not cells:
                yield from self._from_other_columns(chain([(place, row)], rows))
                return
            for cell in cells:
                for text in cell if isinstance(cell, list) else [cell]:
                    yield from filter(None, map(str.strip, str(text or "").splitlines()))

    def _from_other_columns(self, rows: Iterator[Placed]) -> Iterator[str]:
        """Yield the sentences of rows whose columns have no usual name, and are known by what they hold."""
        head = list(islice(rows, _SAMPLE))
        columns = columns_of([row for _, row in head])
        texts = [column.name for column in sentence_columns(columns)]
        if len(texts) not in (1, 2):
            raise DataError(f"{head[0][0]} has no 'text' column, only {', '.join(map(str, head[0][1]))}")
        first, *second = texts
        negatives = [column.name for column in negative_columns(columns)]
        for place, row in chain(head, rows):
            row = _with_words_joined(row, *texts)
            if first not in row:
                raise DataError(f"{place} has no {first!r}, as the other rows have")
            if second:
                for other in _sentences(place, row, second[0]):
                    yield from _sentences(place, row, first)
                    yield other
            else:
                yield from _sentences(place, row, first)
            for name in negatives:
                yield from _sentences(place, row, name)

    def from_text(self, path: Path) -> Iterator[str]:
        """Yield a sentence a line, unless the file is a table by its name or by a header with tabs."""
        head = list(islice(read_lines(path), HEADER_WITHIN))
        header = find_header(head, lambda name: column_name(name) in _TEXT_COLUMNS)
        is_table = kind_of(path) in ("csv", "tsv")
        if header and (is_table or (header.delimiter == "\t" and len(header.names) > 1)):
            return self.from_rows(table_rows(path, header))
        if not is_table:
            return filter(None, map(str.strip, read_lines(path)))
        header = find_pair_header(path)
        if header is None:
            raise DataError(f"{path} has no header with a 'text' column; add one, or name the file .txt")
        return self.from_rows(table_rows(path, header))


class Pair(NamedTuple):
    """Two sentences, and whether they mean the same."""

    first: str
    second: str
    positive: bool  # duplicates, or the first entails the second
    symmetric: bool  # whether the label holds the other way round too


class RawPair(NamedTuple):
    """A pair whose label is yet to be interpreted. A sentence that is missing is empty."""

    first: str
    second: str
    label: str | bool  # the cell of the labels' column, or else whether the pair is positive by its columns
    layout: Layout
    place: str


@dataclass(frozen=True)
class RawPairReader:
    """Reads pairs and triplets, and leaves their labels as they are written.

    `columns` is the recipe's `data.columns`. Without it, the columns are known by their names and what they hold.
    """

    columns: Sequence[str] | None = None
    wants = "a file with two sentences in each row"

    def from_rows(self, rows: Iterable[Placed]) -> Iterator[RawPair]:
        table = [(place, _cells_by_name(row)) for place, row in rows]
        if not table:
            return
        layout = find_layout(table[0][0], [row for _, row in table], self.columns)
        for place, row in table:
            yield from _raw_pairs(place, row, layout)

    def from_text(self, path: Path) -> Iterator[RawPair]:
        header = find_pair_header(path, self.columns or ())
        if header is None:
            raise DataError(
                f"{path} does not have two sentences in each row; put a tab between them. If commas separate them "
                "already, add the header source,target"
            )
        return self.from_rows(table_rows(path, header))


class PairReader:
    """Reads the pairs of one file or shard by the usual conventions, and leaves out those that are skipped."""

    wants = RawPairReader.wants

    def from_rows(self, rows: Iterable[Placed]) -> Iterator[Pair]:
        return filter(None, label_pairs(list(RawPairReader().from_rows(rows)), LabelRules()))

    def from_text(self, path: Path) -> Iterator[Pair]:
        return filter(None, label_pairs(list(RawPairReader().from_text(path)), LabelRules()))


def label_pairs(raw_pairs: Sequence[RawPair], rules: LabelRules) -> list[Pair | None]:
    """Return each raw pair with its label interpreted, or None if it lacks a label or a sentence.

    The labels of all pairs that have the same layout are interpreted together.
    """
    places: dict[Layout, dict[str, str]] = defaultdict(dict)
    for raw in raw_pairs:
        if isinstance(raw.label, str):
            places[raw.layout].setdefault(raw.label, raw.place)
    verdicts = {layout: rules.verdicts(str(layout.label), own, layout.has_premises) for layout, own in places.items()}
    pairs: list[Pair | None] = []
    for raw in raw_pairs:
        verdict = verdicts[raw.layout][raw.label] if isinstance(raw.label, str) else Verdict(raw.label, True)
        if verdict is None or not raw.first or not raw.second:
            pairs.append(None)
        else:
            symmetric = verdict.symmetric and not raw.layout.is_directed
            pairs.append(Pair(raw.first, raw.second, verdict.positive, symmetric))
    return pairs


def _cells_by_name(row: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """Return a row without SNLI's bulky parse trees. A row that is one list gets placeholder names."""
    if len(row) == 1 and isinstance(row.get("text"), list):
        return dict(zip(placeholder_names(len(row["text"])), row["text"], strict=True))
    return {name: cell for name, cell in row.items() if not str(name).endswith("_parse")}


def _raw_pairs(place: str, row: Mapping[Any, Any], layout: Layout) -> Iterator[RawPair]:
    """Yield a pair for each second sentence of the row, and one for each of its negatives."""
    for name in (layout.first, layout.second):
        if name not in row:
            raise DataError(f"{place} has no {name!r}, as other rows have")
    row = _with_words_joined(row, layout.first, layout.second)
    firsts = _sentences(place, row, layout.first) or [""]
    if len(firsts) > 1:
        raise DataError(f"{place}: {layout.first!r} holds a list, where a pair has one first sentence")
    label = True if layout.label is None else str(row.get(layout.label)).strip()
    for second in _sentences(place, row, layout.second) or [""]:
        yield RawPair(firsts[0], second, label, layout, place)
    for name in layout.negatives:
        for negative in _sentences(place, row, name):
            yield RawPair(firsts[0], negative, False, layout, place)


def _with_words_joined(row: Mapping[Any, Any], first: Any, second: Any = None) -> Mapping[Any, Any]:
    """Return the row with a first sentence that is a list of words joined into one text, and then its second too."""
    if not _is_word_list(row.get(first)):
        return row
    joined = {name: " ".join(row[name]) for name in (first, second) if _is_word_list(row.get(name))}
    return {**row, **joined}


def _is_word_list(cell: Any) -> bool:
    return isinstance(cell, list) and all(isinstance(item, str) and " " not in item.strip() for item in cell)


def _sentences(place: str, row: Mapping[Any, Any], name: Any) -> list[str]:
    """Return the sentences in a cell that holds one, a list of them, or nothing."""
    cell = row.get(name)
    if isinstance(cell, str) and cell.startswith(("['", '["', "[]")):
        cell = _written_list(cell)
    sentences = []
    for item in cell if isinstance(cell, list) else [cell]:
        if isinstance(item, list | dict):
            raise DataError(f"{place}: {name!r} holds {str(item)[:40]}, which is not a sentence")
        sentence = " ".join(str(item or "").split())
        if sentence:
            sentences.append(sentence)
    return sentences


def _written_list(cell: str) -> Any:
    """Return the list that a table's cell holds as JSON or pandas writes one, or else the cell."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of unknown escapes
            items = ast.literal_eval(cell)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return cell
    return items if isinstance(items, list) else cell
