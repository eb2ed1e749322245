"""Which columns of a table hold the sentences of its pairs, and which holds their label."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from g2lc.constraints.columns import field_named
from g2lc.data.training.corpus import column_name
from g2lc.data.training.labels import as_number, is_label_or_number, known_verdict, normalise
from g2lc.errors import DataError

# All names below are as `column_name` gives them.
PAIRED = (
    ("question1", "question2"), ("sentence1", "sentence2"), ("premise", "hypothesis"), ("text1", "text2"),
    ("anchor", "positive"), ("source", "target"), ("source", "references"), ("source", "reference"),
    ("source", "paraphrase"), ("text", "paraphrase"), ("sentence", "paraphrase"), ("original", "paraphrase"),
    ("anchor", "positives"), ("query", "positive"), ("query", "positives"), ("query", "pos"), ("sent0", "sent1"),
    ("sent1", "sent2"), ("sentencea", "sentenceb"), ("texta", "textb"), ("premise", "entailment"),
)  # fmt: skip
_USUAL_LABELS = ("isduplicate", "goldlabel", "label", "labels", "duplicate", "isparaphrase")  # the first one wins
_OTHER_LABELS = re.compile(
    r"(is|are|gold|human|final|true|binary|semantic)*"
    r"(dup|duplicates?|paraphrases?|same|similar|similarity|sim|alike|match(es)?|equivalent|equivalence|positive"
    r"|entails|entailed|entailment|relatedness|relation|label|class|score|gold|target|y|quality|judge?ment|verdict)"
    r"(meaning|label|score|judge?ment)?"
)
_NEGATIVES = re.compile(r"(hard)?(neg|negative|no[nt]paraphrase|contradiction|neutral|opposite)(sentence|text)?s?\d*")
_COUNTERS = re.compile(r".*((?<!val)id|idx|index)\d?|#|no|nr|n|row|line|number")
_UNNAMED = re.compile(r"|unnamed:\d+")
_METADATA = re.compile(
    r"genre|topic|domain|intent|source|origin|dataset|corpus|split|fold|lang|language|locale|author|annotator|user"
    r"|file|filename|url|year|date|time|timestamp|(created|updated)(at|on)?|version|(len|length)\d?"
    r"|notes?|comments?|remarks?"
)
_FEW_CLASSES = 10
_JUDGED_VALUES = 1000  # the distinct values from which a column's kind is told


def is_short(cell: str) -> bool:
    """Return True for a word or two with no closing mark, as the name of a column or of a class is."""
    return len(cell.split()) <= 2 and not cell.strip().endswith((".", "?", "!"))


def placeholder_names(width: int) -> list[str]:
    """Return the names for the columns of a table that has no header."""
    return [f"column {number}" for number in range(1, width + 1)]


def is_placeholder(name: object) -> bool:
    """Return True for a name that `placeholder_names` gives."""
    return re.fullmatch(r"column\d+", column_name(name)) is not None


@dataclass(frozen=True)
class Layout:
    """The roles of a table's columns, by their names as they are written."""

    first: Any
    second: Any
    label: Any  # None if every pair is positive
    negatives: tuple[Any, ...]  # columns of sentences that do not mean the same as the first
    unused: tuple[Any, ...]  # columns of text that have no role

    @property
    def has_premises(self) -> bool:
        return column_name(self.first) == "premise"

    @property
    def is_directed(self) -> bool:
        """Whether a label holds only from the first sentence to the second."""
        return self.has_premises or "entail" in column_name(self.label)


class Column:
    """A column's name, and how often it holds each value."""

    def __init__(self, name: Any, rows: Sequence[Mapping[Any, Any]]) -> None:
        self.name = name
        self.plain = column_name(name)
        cells = [row[name] for row in rows if row.get(name) is not None]
        self.list_items = [item for cell in cells if isinstance(cell, list) for item in cell]
        self.inner_names = {column_name(key) for cell in cells if isinstance(cell, dict) for key in cell}
        self.holds_lists = any(isinstance(cell, list) for cell in cells)
        self.holds_objects = any(isinstance(cell, dict) for cell in cells)
        self.counts = Counter(str(cell).strip() for cell in cells)
        del self.counts[""]
        self.has_gaps = self.counts.total() < len(rows)

    def _mostly(self, test: Callable[[str], bool]) -> bool:
        counts = dict(islice(self.counts.items(), _JUDGED_VALUES))
        return 2 * sum(count for value, count in counts.items() if test(value)) > sum(counts.values())

    @property
    def _repeats(self) -> bool:
        return 2 * len(self.counts) <= self.counts.total()

    @cached_property
    def holds_labels(self) -> bool:
        """Whether most of its cells are known labels or numbers."""
        return self._mostly(lambda value: is_label_or_number(value) or not normalise(value))

    @cached_property
    def holds_text(self) -> bool:
        """Whether it holds neither labels, nor numbers or dates, nor a few names of classes over and over."""
        if not self.counts or self.holds_labels or self.holds_objects:
            return False
        if self._repeats and not self.holds_lists and self._mostly(is_short):
            return False
        return self._mostly(lambda value: any(map(str.isalpha, value)))

    @property
    def holds_word_lists(self) -> bool:
        """Whether it holds lists of keywords or tokens, and not lists of sentences."""
        items = self.list_items[:_JUDGED_VALUES]
        return 2 * sum(is_short(str(item)) for item in items) > len(items)

    @property
    def is_counter(self) -> bool:
        """Whether it numbers the rows, by its name or by its values."""
        if _COUNTERS.fullmatch(self.plain):
            return True
        numbers = []
        for value in islice(self.counts, _JUDGED_VALUES):
            number = as_number(value)
            if number is None or not number.is_integer():
                return False
            numbers.append(number)
        is_unique = len(self.counts) == self.counts.total()
        if _UNNAMED.fullmatch(self.plain):  # the index that pandas writes
            return is_unique or len(numbers) > _FEW_CLASSES
        return is_unique and len(numbers) > 5 and (numbers == sorted(numbers) or max(numbers) > 100)

    @property
    def may_be_labels(self) -> bool:
        """Whether it could mark some of the pairs as no paraphrases."""
        if _METADATA.fullmatch(self.plain) or field_named(self.name):
            return False
        if self.holds_objects:
            return any(name in _USUAL_LABELS or _OTHER_LABELS.fullmatch(name) for name in self.inner_names)
        if not self.counts or self.holds_lists or self.is_counter:
            return False
        if self.holds_labels:
            return True
        if len(self.counts) == 1 and not self.has_gaps:
            return False
        return len(self.counts) <= _FEW_CLASSES and (self._repeats or self._mostly(is_short))

    @property
    def is_label(self) -> bool:
        """Whether its name, or labels that explain themselves, show it to be the column of labels."""
        if _OTHER_LABELS.fullmatch(self.plain):
            return self.may_be_labels or not self.holds_text
        if is_placeholder(self.name):
            return self.may_be_labels
        explained = ("entail", "contradiction", "duplicate", "paraphrase")
        values = [normalise(value) for value in islice(self.counts, _FEW_CLASSES) if known_verdict(value)]
        return any(word in value for value in values for word in explained)


def columns_of(rows: Sequence[Mapping[Any, Any]]) -> list[Column]:
    """Return every column that any of the rows has."""
    names = dict.fromkeys(name for row in rows for name in row)
    return [Column(name, rows) for name in names]


def negative_columns(columns: Sequence[Column]) -> list[Column]:
    """Return the columns that hold the negatives of triplets."""
    return [column for column in columns if _NEGATIVES.fullmatch(column.plain) and not column.holds_labels]


def sentence_columns(columns: Sequence[Column]) -> list[Column]:
    """Return the two columns that are named as a pair's are, or else all that hold text and are no negatives."""
    by_name = {column.plain: column for column in columns if not column.holds_labels}
    named = [[by_name[first], by_name[second]] for first, second in PAIRED if first in by_name and second in by_name]
    for pair in named:
        if all(column.holds_text for column in pair):
            return pair
    texts = [
        column
        for column in columns
        if column.holds_text
        and column.plain not in _USUAL_LABELS
        and not _NEGATIVES.fullmatch(column.plain)
        and not _COUNTERS.fullmatch(column.plain)
    ]
    if named and len(texts) != 2:
        return named[0]
    if len(texts) > 2:
        texts = [column for column in texts if not _METADATA.fullmatch(column.plain) or column.plain == "source"]
    if len(texts) == 2 and texts[1].holds_word_lists and not texts[0].holds_word_lists:
        return texts[:1]  # a sentence and its keywords
    return texts


def find_layout(place: str, rows: Sequence[Mapping[Any, Any]], chosen: Sequence[str] | None = None) -> Layout:
    """Return the roles of the rows' columns, or raise a `DataError` that names `place` if they are in doubt.

    `chosen` is the recipe's `data.columns`: the two sentences' columns, and perhaps the label's.
    """
    columns = columns_of(rows)
    if chosen:
        first, second, *labels = (_column_named(place, name, columns) for name in chosen)
    else:
        first, second = _pair_columns(place, columns)
    others = [column for column in columns if column not in (first, second)]
    negatives = negative_columns(others)
    others = [column for column in others if column not in negatives]
    if not chosen:
        labels = _label_columns(place, first, second, others)
        if labels and negatives:
            raise DataError(
                f"{place} has both negatives and the labels in {labels[0].name!r}; {_advice(first, second)}"
            )
        if not labels and first.plain == "question1" and any(column.plain in ("id", "testid") for column in others):
            raise DataError(
                f"{place}: this looks like Quora's test set, which is published with no labels; if all the pairs "
                f"are paraphrases, say so in the recipe: `data: {{columns: [{first.name}, {second.name}]}}`"
            )
    unused = [column for column in others if column.holds_text and column not in labels and not column.is_counter]
    return Layout(
        first=first.name,
        second=second.name,
        label=labels[0].name if labels else None,
        negatives=tuple(column.name for column in negatives),
        unused=tuple(column.name for column in unused),
    )


def _listed(columns: Sequence[Column]) -> str:
    return ", ".join(repr(column.name) for column in columns)


def _advice(first: Column, second: Column) -> str:
    return (
        f"name the labels' column in the recipe, as `data: {{columns: [{first.name}, {second.name}, LABELS]}}`, "
        "or only the first two if all the pairs are paraphrases"
    )


def _column_named(place: str, name: str, columns: Sequence[Column]) -> Column:
    for column in columns:
        if column.plain == column_name(name):
            return column
    raise DataError(f"{place} has no column {name!r}, which `data.columns` names; it has {_listed(columns)}")


def _pair_columns(place: str, columns: Sequence[Column]) -> list[Column]:
    texts = sentence_columns(columns)
    if len(texts) < 2:
        raise DataError(f"{place} has no second sentence to make pairs with; its columns are {_listed(columns)}")
    if len(texts) > 2:
        raise DataError(
            f"{place} has text in {_listed(texts)}; for triplets, name these anchor, positive and negative, and "
            "otherwise choose two in the recipe, as `data: {columns: [FIRST, SECOND]}`"
        )
    return texts


def _label_columns(place: str, first: Column, second: Column, others: Sequence[Column]) -> list[Column]:
    """Return a list of the one column of labels, or an empty one if no column could hold labels."""
    for name in _USUAL_LABELS:
        for column in others:
            if column.plain == name:
                return [column]
    labels = [column for column in others if column.is_label]
    if len(labels) > 1:  # classes go before scores
        labels = [column for column in labels if all(map(_is_class, column.counts))] or labels
    if len(labels) == 1:
        return labels
    doubtful = labels or [column for column in others if column.may_be_labels]
    if doubtful:
        raise DataError(f"{place}: {_listed(doubtful)} may hold labels; {_advice(first, second)}")
    return []


def _is_class(value: str) -> bool:
    return known_verdict(value) is not None or normalise(value) in ("", "-1")
