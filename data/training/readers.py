"""Sentences, and pairs of sentences, from the layouts in which people have them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from g2lc.data.io.lines import kind_of, read_lines
from g2lc.data.io.tables import DELIMITERS, HEADER_WITHIN, Header, find_header, split_line
from g2lc.data.training.corpus import Placed, column_name, table_rows
from g2lc.errors import DataError

_PAIRED = (
    ("question1", "question2"), ("sentence1", "sentence2"), ("premise", "hypothesis"), ("text1", "text2"),
    ("anchor", "positive"), ("source", "target"), ("source", "references"), ("source", "reference"),
    ("source", "paraphrase"), ("text", "paraphrase"), ("sentence", "paraphrase"), ("original", "paraphrase"),
)  # fmt: skip
_PAIR_COLUMNS = {name for names in _PAIRED for name in names}
_TEXT_COLUMNS = {"text", "sentence", *(name for names in _PAIRED[:4] for name in names)}
_LABEL_COLUMNS = ("isduplicate", "goldlabel", "label", "labels", "duplicate", "isparaphrase")
_COUNTERS = re.compile(r"|.*(?:id|idx|index)\d?|no|n|row|unnamed:0")  # columns that number the rows
_SAME = {"1": True, "true": True, "yes": True, "duplicate": True, "0": False, "false": False, "no": False}
_SAME |= {"notduplicate": False}
_ENTAILED = {"entailment": True, "neutral": False, "contradiction": False}
_HUB_ENTAILED = {"0": True, "1": False, "2": False}  # the hub's SNLI numbers those three


_SAMPLE = 50  # rows from which a column is known for one of labels


class SentenceReader:
    """Reads single sentences, for a language model or a VAE."""

    wants = "a text file with a sentence a line"

    def from_rows(self, rows: Iterable[Placed]) -> Iterator[str]:
        """The text of every text column, so that a file of pairs serves too."""
        for place, row in rows:
            texts = [text for column, text in row.items() if column_name(column) in _TEXT_COLUMNS]
            others = [cell for column, cell in row.items() if not _COUNTERS.fullmatch(column_name(column))]
            texts = texts or (others if len(others) == 1 and len(row) > 1 else [])
            texts = texts or [text for pair in PairReader().from_rows([(place, row)], "'text'") for text in pair[:2]]
            texts = [text for cell in texts for text in (cell if isinstance(cell, list) else [cell])]
            yield from filter(None, (line.strip() for text in texts for line in str(text or "").splitlines()))

    def from_text(self, path: Path) -> Iterator[str]:
        """A sentence a line, unless the file is a table by its name or by a header with tabs."""
        head = list(islice(read_lines(path), HEADER_WITHIN))
        header = find_header(head, lambda name: column_name(name) in _TEXT_COLUMNS)
        is_table = kind_of(path) in ("csv", "tsv")
        if header and (is_table or (header.delimiter == "\t" and len(header.names) > 1)):
            return self.from_rows(table_rows(path, header))
        if not is_table:
            return filter(None, map(str.strip, read_lines(path)))
        if (header := _pair_header(head)) is None:
            raise DataError(f"{path} has no header with a 'text' column; add one, or name the file .txt")
        return self.from_rows(table_rows(path, header))


class Pair(NamedTuple):
    """Two sentences, and whether they mean the same."""

    first: str
    second: str
    positive: bool  # duplicates, or the first entails the second
    symmetric: bool  # whether the label holds the other way round too


class PairReader:
    """Reads pairs of sentences, for a recognizer or a generator.

    Rows with no label column are paraphrases. Rows whose label or sentence is missing are passed over.
    """

    wants = "a file with two sentences in each row"

    def from_rows(self, rows: Iterable[Placed], lacks: str = "second sentence's") -> Iterator[Pair]:
        rows = iter(rows)
        head = list(islice(rows, _SAMPLE))
        own = _label_column([row for _, row in head])
        for place, row in chain(head, rows):
            row = {"label" if name == own else name: cell for name, cell in row.items()} if own else row
            if isinstance(listed := row.get("text"), list) and len(row) == 1:  # ["one", "other"]
                row = dict(zip(("source", "target", "label"), listed, strict=False))
            if (columns := _columns(tuple(row))) is None:
                raise DataError(f"{place} has no {lacks} column, only {', '.join(map(str, row))}")
            first, second, label = columns
            if label is None and {"question1", "id"} <= {column_name(name).removeprefix("test") for name in row}:
                raise DataError(f"{place}: this is Quora's test set, which is published with no labels")
            if (verdict := (True, True) if label is None else _verdict(place, row, first, label)) is not None:
                for other in row[second] if isinstance(row[second], list) else [row[second]]:
                    texts = [" ".join(str(text or "").split()) for text in (row[first], other)]
                    if all(texts):
                        yield Pair(texts[0], texts[1], *verdict)

    def from_text(self, path: Path) -> Iterator[Pair]:
        header = _pair_header(list(islice(read_lines(path), HEADER_WITHIN)))
        if header is None:
            raise DataError(f"{path} does not have two sentences in each row, apart by a tab or a comma")
        return self.from_rows(table_rows(path, header))


def _label_column(rows: Sequence[Mapping[Any, Any]]) -> Any:
    """A column of another name that holds nothing but labels, where none has a usual name."""
    names = list(rows[0]) if rows else []
    if len(names) < 3 or any(column_name(name) in _LABEL_COLUMNS for name in names):
        return None
    labels = {*_SAME, *_ENTAILED}
    others = (name for name in names if not _COUNTERS.fullmatch(column_name(name)))
    return next((n for n in others if all(column_name(row.get(n)).removesuffix(".0") in labels for row in rows)), None)


@lru_cache(maxsize=64)
def _columns(names: tuple[Any, ...]) -> tuple[Any, Any, Any] | None:
    """The two sentences' columns and the label's. Any two columns will do, where there are no others."""
    plain = {column_name(name): name for name in names}
    label = next((plain[name] for name in _LABEL_COLUMNS if name in plain), None)
    known = next(([plain[a], plain[b]] for a, b in _PAIRED if a in plain and b in plain), None)
    texts = known or [name for name in names if name != label and column_name(name) not in ("", "id")]
    return (texts[0], texts[1], label) if len(texts) == 2 else None


def _verdict(place: str, row: Mapping[Any, Any], first: Any, label: Any) -> tuple[bool, bool] | None:
    value = str(row[label]).strip().lower().removesuffix(".0")
    if value in ("", "-", "-1", "none"):
        return None
    entailed = _ENTAILED | (_HUB_ENTAILED if column_name(first) == "premise" else {})
    if value in entailed:
        return entailed[value], False
    if column_name(value) in _SAME:
        return _SAME[column_name(value)], True
    raise DataError(f"{place}: the label {row[label]!r} is not 0, 1, entailment, neutral or contradiction")


def _pair_header(lines: Sequence[str]) -> Header | None:
    """The file's own header, or one for two columns and perhaps a label."""
    header = find_header(lines, lambda name: column_name(name) in _PAIR_COLUMNS)
    if header and _columns(tuple(header.names)):
        return header
    for delimiter in DELIMITERS:
        rows = [(number, split_line(line, delimiter)) for number, line in enumerate(lines, 1) if line.strip()]
        for width in (2, 3):
            fitting = [(number, cells) for number, cells in rows if len(cells) == width]
            if 2 * len(fitting) > len(rows):
                number, cells = fitting[0]
                # Names are a word or two each, and end in no mark.
                named = all(len(cell.split()) <= 2 and cell.strip()[-1:] not in ".?!" for cell in cells)
                if (
                    named
                    and (_columns(tuple(cells)) or not any(column_name(cell) in _SAME for cell in cells))
                    and all(cells)
                ):
                    return Header(number, delimiter, cells)
                third = "label" if any(row[-1] for _, row in fitting) else ""  # or just a separator ends each line
                return Header(number - 1, delimiter, ("source", "target", third)[:width])
    return None
