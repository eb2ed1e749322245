"""A result's `meaning_changes` reach the user in every form of output."""

import csv
import json
from dataclasses import replace

import openpyxl
import pytest
from pyarrow import parquet
from starlette.testclient import TestClient

import g2lc
from g2lc.cli.display import Display
from g2lc.data.io.results import write_rows
from g2lc.errors import RejectedError
from g2lc.result import Alternative, MeaningChange, Result
from g2lc.service.access import Access
from g2lc.service.app import make_app
from g2lc.service.worker import Worker

CHANGES = (MeaningChange("lost", "in\nZürich", 10), MeaningChange("added", "=1", 0))
AS_JSON = [{"kind": "lost", "text": "in\nZürich", "start": 10}, {"kind": "added", "text": "=1", "start": 0}]
IN_WORDS = 'lost: "in Zürich"; added: "=1"'
GOOD = Result("It rains.", alternatives=(Alternative("It rains.", 1),))
ROWS = [GOOD.to_row(), Result(error="no", rejected="=1", meaning_changes=CHANGES).to_row()]


def test_a_table_has_them_as_json_and_in_words(tmp_path):
    write_rows(tmp_path / "out.csv", ROWS.copy)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [(json.loads(row["meaning_changes"]), row["meaning_notes"]) for row in csv.DictReader(file)]
    assert cells == [([], ""), (AS_JSON, IN_WORDS)]


def test_a_workbook_has_them_in_words_and_among_the_details(tmp_path):
    write_rows(tmp_path / "out.xlsx", ROWS.copy)
    own, details = (
        next(column[1:] for column in zip(*sheet.values, strict=True) if column[0] == "meaning_changes")
        for sheet in openpyxl.load_workbook(tmp_path / "out.xlsx")
    )
    assert (own, list(map(json.loads, details))) == ((None, IN_WORDS), [[], AS_JSON])


def test_parquet_has_one_type_for_them_even_if_there_are_none(tmp_path):
    write_rows(tmp_path / "some.parquet", ROWS.copy)
    write_rows(tmp_path / "none.parquet", ROWS[:1].copy)
    some, none = (parquet.read_table(tmp_path / f"{name}.parquet")["meaning_changes"] for name in ("some", "none"))
    assert some.to_pylist() == [[], AS_JSON] and some.type == none.type


@pytest.mark.parametrize(
    ("spans", "note"),
    [("", ""), ("ab", '  left out: "a", "b"\n'), ("abcdefg", '  left out: "a", "b", "c", "d", "e" and 2 more\n')],
)
def test_a_single_result_says_what_it_left_out(capsys, spans, note):
    changes = tuple(MeaningChange("lost", span, 0) for span in spans)
    Display(as_json=False, single=True).show(replace(GOOD, meaning_changes=changes).to_row())
    assert capsys.readouterr() == ("It rains.\n", note)


def test_the_service_gives_them_with_a_rejected_text(hub, monkeypatch):
    async def reject(*given):
        raise RejectedError("no", "=1", meaning_changes=CHANGES)

    monkeypatch.setattr("g2lc.engine.rolling_batch.answer", reject)
    with TestClient(
        make_app(Worker(g2lc.load(lm=hub["gpt2"]).session), Access()), base_url="http://localhost"
    ) as client:
        alone = client.post("/v1/keywords", json="dog").json()
        rejected, refused = client.post("/v1/keywords", json=["dog", 5]).json()
    assert alone["meaning_changes"] == rejected["meaning_changes"] == AS_JSON and refused["meaning_changes"] == []
