"""Glossaries of everyday words, in every form: each rule is enforced in its direction, or the file is refused."""

import gzip
import json
import random
from dataclasses import dataclass

import openpyxl
import pyarrow as pa
import pytest
import yaml
from conftest import ROOT
from pyarrow import parquet
from saved_rules import delimited

import g2lc
from g2lc.data.io import glossary_header
from g2lc.data.io.glossaries import glossary_of, read_glossary
from g2lc.style.rules_file import RuleBook

PLAIN_WORDS = """employee purchase kid child buy staff commence begin vehicle car assist help reside live obtain get
    enquire ask adjacent near beverage drink dwelling house garment coat""".split()
HEADER_WORDS = """term word phrase usage use substitute replace replacement old new from to avoid wrong right correct
    incorrect preferred alternative source target find with before after good bad note reason always english french
    polish it translation synonym deprecated key value""".split()
LISTED_HEADERS = [
    ("term", "replacement"), ("Avoid", "Use instead"), ("Incorrect", "Correct"), ("Don't use", "Use"),
    ("WORD", "REPLACE WITH"), ("source", "target"),
]  # fmt: skip
UNLISTED_HEADERS = [
    ("old", "new"), ("From", "To"), ("substitute", "replace"), ("usage", "use"), ("term", "word"), ("bad", "good"),
    ("Ours", "Theirs"), ("banned", "approved"), ("jargon", "plain english"), ("Old name", "New name"),
]  # fmt: skip
EXTRA_COLUMNS = {"Notes": "sounds cold", "Owner": "Ann", "id": "7"}


@dataclass
class Sample:
    """A glossary, and how its author lays it out."""

    rules: dict[str, str]
    header: tuple[str, str] | None
    extra: list[str]
    order: list[int]  # of the columns
    has_title: bool

    @property
    def table(self):
        """The header, if there is one, and a row for each rule."""
        rows = [[*rule, *map(EXTRA_COLUMNS.get, self.extra)] for rule in self.rules.items()]
        if self.header:
            rows.insert(0, [*self.header, *self.extra])
        return [[row[column] for column in self.order] for row in rows]

    @property
    def titled_table(self):
        return [["House style"], [], *self.table] if self.has_title else self.table

    @property
    def values(self):
        """Records under the header's names, or else the mapping itself or its pairs."""
        if self.header:
            header, *rows = self.table
            return [dict(zip(header, row, strict=True)) for row in rows]
        return self.rules if self.has_title else self.table


def draw(rng, words, headers, may_have_more=True):
    """Return a sample of these words under one of these headers. Only a header can move the columns."""
    chosen = rng.sample(words, 2 * rng.randint(2, 5))
    header = rng.choice(headers)
    extra = rng.sample([*EXTRA_COLUMNS], rng.choice([0, 0, 1, 2])) if may_have_more else []
    order = list(range(2 + len(extra)))
    if header:
        rng.shuffle(order)
    has_title = may_have_more and rng.random() < 0.3
    return Sample(dict(zip(chosen[::2], chosen[1::2], strict=True)), header, extra, order, has_title)


def separated_by(delimiter):
    return lambda sample, path: path.write_text(delimited(sample.titled_table, delimiter))


def write_workbook(sample, path):
    book = openpyxl.Workbook()
    for row in sample.titled_table:
        book.active.append(row)
    book.save(path)


def write_parquet(sample, path):
    """With no header, the first rule names the columns, as when pandas converts such a CSV file."""
    names, *rows = sample.table
    parquet.write_table(pa.table([list(column) for column in zip(*rows, strict=True)], names), path)


def write_markdown(sample, path):
    rows = sample.table
    if not sample.header:
        rows.insert(0, [""] * len(rows[0]))
    rows.insert(1, ["---"] * len(rows[0]))
    title = "# House style\n\n" if sample.has_title else ""
    path.write_text(title + "".join(f"| {' | '.join(row)} |\n" for row in rows))


def pairs_with(mark, separator="\n"):
    def write(sample, path):
        title = "# House style\n" if sample.has_title else ""
        pairs = [f"{term} {mark} {replacement}" for term, replacement in sample.rules.items()]
        path.write_text(title + separator.join(pairs))

    return write


def write_json_lines(sample, path):
    values = sample.values
    lines = values if isinstance(values, list) else [{term: new} for term, new in values.items()]
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))


def write_vale_rule(sample, path):
    path.write_text(yaml.safe_dump({"extends": "substitution", "message": "Use '%s'.", "swap": sample.rules}))


def write_rules_file(sample, path):
    path.write_text(yaml.safe_dump({"glossary": sample.values}, sort_keys=False))


def read(path):
    """Read a file as its name says: as a project's rules, a row's cell, Python's values, or a glossary's file."""
    if path.name == ".g2lc.yaml":
        return RuleBook([], [], False, path, None).for_file(path).glossary
    if path.stem == "cell":
        return glossary_of(path.read_text(), path.name)
    if path.stem == "python":
        return glossary_of(json.loads(path.read_text()), path.name)
    return read_glossary(path)


FORMS = {
    "commas.csv": separated_by(","),
    "semicolons.csv": separated_by(";"),
    "bars.csv": separated_by("|"),
    "a.tsv": separated_by("\t"),
    "a.xlsx": write_workbook,
    "a.parquet": write_parquet,
    "a.md": write_markdown,
    "unicode.txt": lambda sample, path: path.write_text(delimited(sample.titled_table, "\t"), "utf-16", newline="\r\n"),
    "a.csv.gz": lambda sample, path: path.write_bytes(gzip.compress(delimited(sample.titled_table, ",").encode())),
    "pairs.txt": pairs_with("="),
    "arrows.txt": pairs_with("->"),
    "one-line.txt": pairs_with("→", "; "),
    "cell.csv": separated_by(","),
    "cell.txt": pairs_with("=", "; "),
    "a.jsonl": write_json_lines,
    "array.jsonl": lambda sample, path: path.write_text(json.dumps(sample.values)),
    "python.json": lambda sample, path: path.write_text(json.dumps(sample.values)),
    "vale.yml": write_vale_rule,
    ".g2lc.yaml": write_rules_file,
    "a.json": lambda sample, path: path.write_text(json.dumps(sample.values)),
    "a.yaml": lambda sample, path: path.write_text(yaml.safe_dump(sample.values, sort_keys=False)),
}


def seeds(name):
    return range(30 if name == "a.xlsx" else 120)


def assert_enforced(sample, path):
    """Assert that the file has the sample's rules and no others, and that each finds its term."""
    glossary = read(path)
    entries = [*glossary.entries, *(entry for pattern in glossary.patterns for entry in pattern.entries)]
    assert {entry.term: entry.replacements for entry in entries} == {
        term: (replacement,) for term, replacement in sample.rules.items()
    }, sample
    for term, replacement in sample.rules.items():
        assert [found.entry.replacements for found in glossary.occurrences(term, False)] == [(replacement,)], sample


def starts_with_listed_header(sample):
    """Return True if the first rule is itself a documented header, which no reader could tell from one."""
    first = next(iter(sample.rules.items()))
    languages = {"english", "french", "polish", "it"}
    return first in glossary_header.HEADERS or first[::-1] in glossary_header.HEADERS or languages.issuperset(first)


@pytest.mark.parametrize("name", FORMS)
def test_each_rule_is_enforced_in_its_direction_or_the_file_is_refused(name, tmp_path):
    accepted = 0
    for seed in seeds(name):
        rng = random.Random(seed)
        headers = rng.choice([[None], LISTED_HEADERS, UNLISTED_HEADERS])
        sample = draw(rng, [*HEADER_WORDS, *PLAIN_WORDS[:12]], headers)
        if starts_with_listed_header(sample):
            continue
        FORMS[name](sample, tmp_path / name)
        try:
            assert_enforced(sample, tmp_path / name)
        except (g2lc.DataError, g2lc.RequestError) as error:
            assert name in str(error)
        else:
            accepted += 1
    assert accepted > len(seeds(name)) / 5


@pytest.mark.parametrize("name", FORMS)
def test_a_plainly_headed_glossary_is_read(name, tmp_path):
    for seed in seeds(name):
        rng = random.Random(seed)
        sample = draw(rng, PLAIN_WORDS, LISTED_HEADERS)
        sample.rules |= dict([rng.choice(UNLISTED_HEADERS[:6])])
        FORMS[name](sample, tmp_path / name)
        assert_enforced(sample, tmp_path / name)


@pytest.mark.parametrize("name", sorted(FORMS.keys() - {"a.parquet"}))
def test_a_plainly_unheaded_glossary_is_read(name, tmp_path):
    for seed in seeds(name):
        rng = random.Random(seed)
        sample = draw(rng, PLAIN_WORDS, [None], may_have_more=False)
        sample.rules |= dict([rng.choice(UNLISTED_HEADERS[:6])])
        FORMS[name](sample, tmp_path / name)
        assert_enforced(sample, tmp_path / name)


def test_the_docs_list_every_heading():
    page = (ROOT / "docs" / "reference" / "glossaries.md").read_text()
    for pair in glossary_header.HEADERS | glossary_header.WEAK_HEADERS:
        assert any(f"`{pair[0]}`" in line and f"`{pair[1]}`" in line for line in page.splitlines()), pair
