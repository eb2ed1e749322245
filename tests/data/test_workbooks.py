"""Workbooks and Parquet, in and out, and what a packed file may expand to."""

import datetime
import gzip
import json
import zipfile
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

import g2lc
from g2lc.cli.main import main
from g2lc.constraints.columns import Columns
from g2lc.data.io.cell import Cell, shown
from g2lc.data.io.glossaries import read_glossary
from g2lc.data.io.requests import RowFile
from g2lc.data.io.results import write_rows
from g2lc.support import limits

DAY = datetime.datetime(2031, 3, 4)


def workbook(path, hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def read(path, main_field="keywords", format=None):
    return list(RowFile(path, path.name, main_field, format, columns=Columns()))


def test_a_workbook_is_read_as_people_keep_it(tmp_path):
    spring = [["Keywords"], [], [None, "ID", "Keywords", "Max Words"], [None, 1, "dog, cat", 8.0], [], [None, 2, 2024]]
    summer = [["keywords"], [DAY], ["keywords"], ["=1+1"], ["#N/A"], ["sun", "a note"]]
    path = workbook(tmp_path / "a.xlsx", ["Old"], Spring=spring, Notes=[["By Friday"]], Summer=summer, Old=summer)
    with pytest.warns(UserWarning) as warned:
        rows = read(path)
    assert [row.fields for row in rows if not row.error] == [
        {"ID": 1, "keywords": "dog, cat", "max_words": "8"},
        {"ID": 2, "keywords": "2024", "max_words": ""},
        {"keywords": "2031-03-04"},
        {"keywords": "sun", "column_2": "a note"},
    ]
    formula, error = (row.error for row in rows if row.error)
    assert "sheet 'Summer', row 4" in formula and "never calculated" in formula and "#N/A" in error
    assert ["Notes" in str(one.message) for one in warned] == [True, False] and "hidden" in str(warned[1].message)


def test_a_sheet_that_goes_on_with_no_header_is_asked_about(tmp_path):
    with pytest.raises(g2lc.DataError, match="'Two' may hold further rows"):
        read(workbook(tmp_path / "a.xlsx", One=[["id", "keywords"], [1, "dog"]], Two=[[2, "cat"]]))


def test_a_workbook_with_no_header_is_asked_about(tmp_path):
    path = workbook(tmp_path / "a.xlsx", One=[["It rains."], ["We won."]])
    with pytest.raises(g2lc.DataError, match="--input-format text"):
        read(path, "source")
    assert [row.fields["source"] for row in read(path, "source", "text")] == ["It rains.", "We won."]


@pytest.mark.parametrize(
    ("value", "format", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.3, "0%", "30%"),
        (1250, '"$"#,##0.00_);[Red]("$"#,##0.00)', "$1,250.00"),
        (9.5, "#,##0.00\\ [$€-407]", "9.50 €"),
        (15, '0"%"', "15%"),
        (1_250_000, '#,##0,"k"', "1,250k"),
        (1_250_000, "0.00,,", "1.25"),
        (5551234567, "(000) 000-0000", "(555) 123-4567"),
        (7, '"', "7"),
        (501, "00000", "00501"),
        (2.5, "0", "3"),
        (12345678901, "0.00E+00", "12345678901"),
        (datetime.time(9, 30), "h:mm", "09:30"),
    ],
)
def test_a_number_is_read_as_it_shows(value, format, text):
    assert shown(Cell(value, format)) == text


def test_a_workbook_comes_back_with_its_own_sheets_and_columns(lm, quick, tmp_path):
    first = [["Campaign"], ["Due", "Keywords", "N Best", "output"], [DAY, "dog", 2, "mine"], [DAY, "cat", "x", None]]
    given, out = workbook(tmp_path / "a.xlsx", First=first, Second=[["keywords"], ["river"]]), tmp_path / "b.xlsx"
    assert main(["keywords", "--lm", lm, "--config", str(quick), "--input", str(given), "--output", str(out)]) == 1
    book = openpyxl.load_workbook(out)
    header, good, bad = book["First"].values
    assert header == ("Due", "Keywords", "N Best", "input_output", "output", "option_1", "option_2", "error")
    assert good[:4] == (DAY, "dog", 2, "mine") and good[4] == good[5] != good[6] and "dog" in good[6].lower()
    assert bad[1] == "cat" and "n_best must be" in bad[7]
    assert book.sheetnames == ["First", "Second", "g2lc details"]
    details = [dict(zip(next(book["g2lc details"].values), row, strict=True)) for row in book["g2lc details"].values]
    assert [(row["sheet"], row["row"]) for row in details[1:]] == [("First", 2), ("First", 3), ("Second", 2)]
    assert read(out)[0].fields["loss"] == details[1]["loss"] > 0 and json.loads(details[1]["terms"])
    assert main(["evaluate", "keywords", "--input", str(workbook(tmp_path / "c.xlsx", One=[header, good]))]) == 0


def test_text_stays_whole_and_stays_text_in_a_workbook(tmp_path):
    texts = ['=HYPERLINK("x")', "#N/A", "+1", "a\x07b", "_x0041_", "0012"]
    write_rows(tmp_path / "a.xlsx", lambda: [{"source": text, "=1": 1, "output": "y" * 40_000} for text in texts])
    rows = read(tmp_path / "a.xlsx", "source")
    assert [row.fields["source"] for row in rows] == texts and not any(row.error for row in rows)
    assert rows[0].fields["output"] + rows[0].fields["output (2)"] == "y" * 40_000
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")


def repacked(path, *swaps):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    for old, new in swaps:
        assert any(old in part for part in parts.values())
        parts = {name: part.replace(old, new) for name, part in parts.items()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return path


def test_a_merged_cell_binds_each_of_its_rows(tmp_path):
    rows = [["keywords", "avoid", "max_words"], ["dog", "very", 5], ["cat"], [], ["owl"], ["fox"]]
    book = openpyxl.load_workbook(workbook(tmp_path / "a.xlsx", One=rows))
    for cells in ("B2:B5", "C2:C3", "A6:A7"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert [tuple(row.fields.values()) for row in read(tmp_path / "a.xlsx")] == [
        ("dog", "very", "5"), ("cat", "very", "5"), ("owl", "very", ""), ("fox", "", ""),
    ]  # fmt: skip


def test_a_workbook_as_other_programs_write_it(tmp_path):
    path = workbook(tmp_path / "a.xlsx", One=[["id", "keywords"], [777, "dog@cat"]])
    spaces = ("spreadsheetml", "officeDocument")
    strict = [(f"schemas.openxmlformats.org/{one}/2006/", f"purl.oclc.org/ooxml/{one}/") for one in spaces]
    (row,) = read(repacked(path, *strict, ("<v>777", "<v>1.23456789012345E+17"), ("dog@", "dog_x000d_\n")))
    assert row.fields == {"id": 123456789012345000, "keywords": "dog\ncat"} and isinstance(row.fields["id"], int)


def test_a_long_id_keeps_its_digits(tmp_path):
    rows = [{"keywords": "dog", "id": 2**60 + 1, "output": ""}] * 2000 + [{"keywords": "cat", "id": 1.5, "output": ""}]
    for name, own in (("a.xlsx", rows[:1]), ("a.parquet", rows)):
        write_rows(tmp_path / name, own.copy)
        assert read(tmp_path / name)[0].fields["id"] == str(2**60 + 1)


def test_parquets_rarer_types(tmp_path):
    columns = {
        "share": pa.array([0.1], pa.float32()), "shares": pa.array([[0.1]], pa.list_(pa.float32())),
        "day": pa.array([-(10**6)], pa.date32()), "id": [1234567890123456.0],
        "tag": pa.array(["a"]).dictionary_encode(),
    }  # fmt: skip
    parquet.write_table(pa.table(columns), tmp_path / "a.parquet")
    assert json.dumps(list(read(tmp_path / "a.parquet")[0].fields.values())) == json.dumps(
        [0.1, [0.1], "-0768-02-04", 1234567890123456, "a"]
    )


def test_parquet_in_and_out(lm, quick, tmp_path):
    table = {"keywords": [["dog", "cat"], ["river"]], "day": [DAY.date(), None], "price": [Decimal("1.50"), None]}
    parquet.write_table(pa.table(table | {"max_words": [None, 0.0], "__index_level_0__": [4, 5]}), tmp_path / "a")
    arguments = ["keywords", "--lm", lm, "--config", str(quick), "--input", str(tmp_path / "a"), "--output"]
    assert [main([*arguments, str(tmp_path / name)]) for name in ("b.parquet", "b.jsonl")] == [1, 1]
    good, bad = parquet.read_table(tmp_path / "b.parquet").to_pylist()
    expected = json.loads((tmp_path / "b.jsonl").read_text().splitlines()[0])
    assert good | {"seconds": 0} == expected | {"seconds": 0, "error": None}
    assert (good["day"], good["price"]) == ("2031-03-04", "1.50") and "max_words" in bad["error"]


def test_a_column_of_mixed_types_is_text_in_parquet(tmp_path):
    rows = [{"a": "dog", "b": 1, "c": {}}] * 2000 + [{"a": ["cat"], "b": 1.5, "c": {"d": {}}}]
    write_rows(tmp_path / "a.parquet", rows.copy)
    assert parquet.read_table(tmp_path / "a.parquet").to_pylist()[-2:] == [
        {"a": "dog", "b": 1.0, "c": "{}"},
        {"a": '["cat"]', "b": 1.5, "c": '{"d": {}}'},
    ]


def test_a_glossary_in_any_format(tmp_path):
    (tmp_path / "a.csv").write_text("purchase,buy\n404,error page\n")
    rows = [["House style"], [], [None, "Term", "Use instead", "Why"], [None, "purchase", "buy", "Short"]]
    workbook(tmp_path / "a.xlsx", One=[[None, *rows[0]], *rows[1:], [None, 404, "error page"]])
    parquet.write_table(pa.table({"from": ["purchase", "404"], "to": ["buy", "error page"]}), tmp_path / "a.parquet")
    (tmp_path / "a.tsv").write_text("```\nPreferred term\tAvoid\nbuy\tpurchase\nerror page\t404\n```\n")
    assert len({repr(read_glossary(tmp_path / f"a.{kind}")) for kind in ("csv", "xlsx", "parquet", "tsv")}) == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(40), "use Save As to make it .xlsx"),
        ("a.xlsx", b"PK\x03\x04" + bytes(40), "no whole Excel workbook"),
        ("a.parquet", b"PAR1" + bytes(40), "cannot read a.parquet"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(g2lc.DataError, match=message):
        read(tmp_path / name)


def test_a_packed_file_may_not_expand_without_bound(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANDED_BYTES", 100_000)
    (tmp_path / "line.json.gz").write_bytes(gzip.compress(b"[" + b" " * 5_000_000))
    (tmp_path / "blank.txt.gz").write_bytes(gzip.compress(b"\n" * 100_000))
    parquet.write_table(pa.table({"keywords": ["dog " * 500] * 2000}), tmp_path / "repeated.parquet")
    with zipfile.ZipFile(workbook(tmp_path / "big.xlsx", One=[["keywords"]]), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/theme/theme2.xml", " " * 200_000)
    for path in tmp_path.iterdir():
        with pytest.raises(g2lc.DataError, match="expands past the limit"):
            read(path)
