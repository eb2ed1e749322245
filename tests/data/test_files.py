"""Files as people save them give the clean file's requests; results open safely in a spreadsheet."""

import csv
import gzip
import math
import random

import pytest
from saved_rows import LAYOUTS
from saved_rules import delimited

from g2lc.constraints.columns import Columns, read_fields
from g2lc.data.io.json_values import to_json
from g2lc.data.io.requests import RowFile
from g2lc.data.io.results import write_rows
from g2lc.errors import DataError, RequestError
from g2lc.request import Request
from g2lc.result import Alternative, Result
from g2lc.support import limits

CLEAN = [
    Request(keywords=(("café",), ("central bank",)), max_words=8),
    Request(keywords=(("NA",), ("null",))),
    Request(keywords=(("$1,250",), ("it’s",)), max_words=12),
]
SAVINGS = {
    "utf-8": str.encode,
    "mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no-last-line-end": lambda text: text.rstrip("\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture
def read(tmp_path):
    def rows(name, content, main="keywords"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(RowFile(tmp_path / name, name, main, columns=Columns()))

    return rows


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_and_saving_gives_the_same_requests(read, name, saving):
    rows = read(name, SAVINGS[saving](LAYOUTS[name]))
    assert [row.error or Request(**read_fields(row.fields)) for row in rows] == CLEAN


def test_valid_utf_8_is_never_taken_for_another_encoding(read):
    words = "café “yes” – € £5 ½ °C ™ … 😀 → ✔ 日本語 │ ≥ We ran out of milk <meta charset=windows-1252>".split()
    for seed in range(500):
        lines = (rng := random.Random(seed)).choices(words, k=rng.randint(1, 12))
        assert [row.fields["keywords"] for row in read("a.txt", "\n".join(lines))] == lines


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_the_sample_of_a_long_file_cuts_no_character(read, monkeypatch, encoding):
    for size in range(40, 60):
        monkeypatch.setattr("g2lc.data.io.lines._SAMPLE", size)
        rows = read("a.txt", ("\ufeff" * ("16" in encoding) + "é😀 é\n" * 20).encode(encoding))
        assert [row.fields["keywords"] for row in rows] == ["é😀 é"] * 20


def test_a_text_file_keeps_its_blank_lines_and_is_no_table(read):
    rows = read("a.txt", "keywords, search\n\nsource water\n")
    assert [(row.fields["keywords"], row.blank) for row in rows] == [
        ("keywords, search", False),
        ("", True),
        ("source water", False),
    ]


def test_one_column_needs_no_quotes(read):
    assert [row.fields for row in read("a.csv", 'Source\nYes, "we" can.\n"No, thanks."\n', "source")] == [
        {"source": 'Yes, "we" can.'},
        {"source": "No, thanks."},
    ]


def test_other_columns_pass_through(read):
    (row,) = read("a.csv", "id,keywords,Note,,source_id,output\n007,dog,NA,x,9,old\n")
    written = Result(output="Dog.", input=row.fields).to_row()
    expected = {"id": "007", "keywords": "dog", "Note": "NA", "column_4": "x", "source_id": "9", "input_output": "old"}
    assert written.items() >= (expected | {"output": "Dog."}).items()
    assert read_fields(row.fields) == {"keywords": (("dog",),)}


@pytest.mark.parametrize(
    ("name", "bad", "message"),
    [
        ("a.jsonl", '{"keywords": ["dog"', "a.jsonl, line 2: not valid JSON"),
        ("a.jsonl", '{"keywords": "a", "keywords": "b"}', "'keywords' is given twice"),
        ("a.jsonl", "[" * 5000, "nested deeper than the limit"),
        ("a.jsonl", "7", "a row must be"),
        ("a.jsonl", "x" * (limits.LINE_CHARACTERS + 5), "line 2: the line is longer"),
        ("a.csv", "2,dog,cat", "line 3: 3 cells, but the header has 2"),
        ("a.csv", '2,"dog', "line 3: a quote opens a cell"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_fails_alone(read, name, bad, message):
    good = "1,cat" if name.endswith("csv") else '{"keywords": "cat"}'
    rows = read(name, ("id,keywords\n" if name.endswith("csv") else "") + f"{good}\n{bad}\n{good}\n")
    assert [row.fields.get("keywords") for row in rows] == ["cat", None, "cat"]
    assert message in rows[1].error


@pytest.mark.parametrize(
    "table",
    [
        'id,source\n1,"A stray quote\n2,Fine.\n3,It is 12"\n4,Fine.\n',
        'id,source\n1,"A stray, open quote\n\n2,Fine, too.\n3,Well, he said so"\n4,Fine.\n',
        'source;id\n"A stray quote;1\nFine.;2\nIt is 12";3\nFine.;4\n',
        'id, source, note\n1, "A stray quote, a\n2, Fine., b\n3, It is 12", c\n4, Fine., d\n',
        'source,note\n"A stray quote,a\nFine.,\nIt is 12",b\nFine.,\n',
        'source\n"A stray quote\nFine.\nIt is 12"\nFine.\n',
    ],
)
def test_two_stray_quotes_merge_no_rows(read, table):
    first, *others = read("a.csv", table, "source")
    assert "line 2: a quote opens a cell and is closed only on line" in first.error
    assert len(others) == 3


def test_a_cell_of_prose_that_spans_lines_is_read_whole(read):
    lines = ["Dear Ann,", "Thanks, and see you soon.", "It is 12", 'She said "no", twice.', "Yes; no", "Bo"]
    for seed in range(300):
        rng = random.Random(seed)
        header = rng.sample(["id", "note"], rng.randint(1, 2))
        header.insert(rng.randint(0, 2), "source")
        texts = [rng.choice(["\n", "\n\n"]).join([*rng.sample(lines, 3), rng.choice(lines[1:])]) for _ in range(3)]
        rows = [[text if name == "source" else "7" for name in header] for text in texts]
        table = delimited([header, *rows], rng.choice(",;"))
        assert [row.fields.get("source") for row in read("a.csv", table, "source")] == texts, table


def test_json_has_no_number_that_is_not_finite(read):
    (row,) = read("a.jsonl", '{"keywords": "dog", "id": 1e999}')
    assert "the number 1e999 is too large" in row.error
    assert to_json({"a": [math.inf, math.nan, 1.5]}) == '{"a": [null, null, 1.5]}'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,keyword\n1,dog\n", "line 1: unknown column 'keyword'; did you mean 'keywords'"),
        ("a.csv", "keywords,maxwords\ndog,5\n", "did you mean 'max_words'"),
        ("a.csv", "dog,cat\n", "no header with a 'keywords' column"),
        ("a.csv", "keywords,Keywords\na,b\n", "given twice"),
        ("a.csv", b"PK\x03\x04....", "Excel"),
        ("a.txt", b"dog\x00\x01\x02 cat", "binary"),
        ("a.txt", "Кошка сидит на окне.\n".encode("cp1251"), "--encoding"),
        ("a.csv", "keywords\nThe word Москва is here and all else is English text\n".encode("cp1251"), "--encoding"),
        ("a.txt", "dog\ncat\n".encode("utf-16-le"), "--encoding"),
        ("a.txt", "\n \n", "is empty"),
        ("a.json", '[{"keywords": "a"},\n{"keywords" 1}]', "line 2, column 13"),
        ("a.txt.gz", gzip.compress(b"dog\n" * 100, mtime=0)[:-12], "cannot read a.txt.gz"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(read, name, content, message):
    with pytest.raises(DataError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"keyword": "dog"}, "did you mean 'keywords'"),
        ({"keywords": "dog", "maxwords": 3}, "did you mean 'max_words'"),
        ({"keywords": ["dog", " "]}, "empty item"),
        ({"keywords": [[]]}, "empty list"),
        ({"keywords": [[["dog"]]]}, "must be text"),
        ({"keywords": ["dog", None]}, "must be text"),
        ({"keywords": ["a\x1b[31m"]}, "U\\+001B"),
        ({"ordered": "maybe"}, "true or false"),
        ({"max_words": 2.5}, "whole number"),
        ({"max_words": True}, "whole number"),
        ({"n_best": limits.N_BEST + 1}, "from 1 to 100"),
        ({"keywords": ["a"] * (limits.KEYWORDS + 1)}, "the limit is 64"),
        ({"keywords": ["a" * 300]}, "the limit is 200"),
        ({"source": "a " * (limits.SOURCE_WORDS + 1)}, "the limit is 2,000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_fields_are_named(fields, message):
    with pytest.raises(RequestError, match=message):
        read_fields(fields)


def test_formulas_stay_text_in_a_spreadsheet(tmp_path):
    inputs = {"=x": "+cmd", "at": "@a", "number": "-5.5", "text": "naïve"}
    rows = [
        Result(output="=1+1 is two.", loss=-1.0, input=inputs).to_row(),
        Result(error="no", input={"late": 1}).to_row(),
    ]
    write_rows(tmp_path / "out.csv", lambda: rows)
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        first, second = csv.DictReader(file)
    assert [first[name] for name in ("'=x", "at", "number", "text", "output", "loss")] == [
        "'+cmd", "'@a", "-5.5", "naïve", "'=1+1 is two.", "-1.0",
    ]  # fmt: skip
    assert (second["late"], second["output"], second["error"]) == ("1", "", "no")


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.gz", "out.json", "out.csv", "out.tsv"])
def test_our_own_output_can_be_read_back(tmp_path, name):
    fields = {"keywords": ["a\u2028b", ["c", "d"]]}
    row = Result(output="A.", alternatives=(Alternative("A.", 1.0),), input=fields).to_row()
    write_rows(tmp_path / name, lambda: [row, row])
    found = list(RowFile(tmp_path / name, name, "keywords", columns=Columns()))
    assert [(read_fields(r.fields), r.fields["output"]) for r in found] == [(read_fields(fields), "A.")] * 2
