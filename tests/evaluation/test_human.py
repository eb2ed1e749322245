"""Sheets for raters, out and back in."""

import csv
import json

import pytest

from g2lc.cli.main import main

SOURCES = [f"Source {n}." for n in range(8)]
RATINGS = {"Good": 1, "Same": 0.5, "=Bad": 0.25}


@pytest.fixture
def sheet(tmp_path):
    for name, word in (("ours", "Good"), ("theirs", "=Bad")):
        rows = [{"source": text, "output": f"{word if n else 'Same'} {n}."} for n, text in enumerate(SOURCES)]
        (tmp_path / f"{name}.json").write_text(json.dumps(rows))
    assert main(["human", "export", *map(str, sorted(tmp_path.glob("*.json"))), "--out", str(tmp_path / "out")]) == 0
    with (tmp_path / "out/sheet.csv").open() as file:
        return list(csv.DictReader(file))


def filled(path, sheet, delimiter=",", encoding="utf-8", change=lambda rating: rating):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(sheet[0]), delimiter=delimiter)
        writer.writeheader()
        for row in sheet:
            rating = change(RATINGS[row["sentence"].lstrip("'").split()[0]])
            writer.writerow({**row, "fluency": rating, "relevance": rating})
    return str(path)


def test_the_sheet_is_blind_shuffled_and_safe(sheet, tmp_path):
    assert list(sheet[0]) == ["item", "source", "sentence", "fluency", "relevance"]
    assert len(sheet) == 15 and [row["source"] for row in sheet] != sorted(row["source"] for row in sheet)
    assert not any(row["sentence"][0] == "=" for row in sheet)
    assert "ours" not in (tmp_path / "out/sheet.csv").read_text() + (tmp_path / "out/instructions.txt").read_text()


def test_sheets_are_read_back_however_they_were_saved(sheet, tmp_path, capsys):
    plain = filled(tmp_path / "a.csv", sheet)
    excel = filled(tmp_path / "b.csv", sheet[:2:-1], ";", "utf-16", lambda rating: str(rating).replace(".", ","))
    assert main(["human", "score", plain, excel, "--key", str(tmp_path / "out"), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)["relevance"]
    assert found["alpha"] == 1 and found["systems"]["ours"]["mean"]["value"] == 7.5 / 8
    assert found["systems"]["theirs"]["difference"]["value"] == pytest.approx(-0.75 * 7 / 8)
    assert found["systems"]["theirs"]["p"] < 0.05


@pytest.mark.parametrize("spelt", [lambda r: f"{r:.2E}", lambda r: f"{r:.0%}", lambda r: "N/A" if r < 1 else "\uff11"])
def test_a_rating_is_read_in_any_spelling(spelt, sheet, tmp_path, capsys):
    path = filled(tmp_path / "a.csv", sheet, change=spelt)
    assert main(["human", "score", path, "--key", str(tmp_path / "out"), "--json"]) == 0
    mean = json.loads(capsys.readouterr().out)["fluency"]["systems"]["ours"]["mean"]["value"]
    assert mean == (1 if spelt(0.5) == "N/A" else 7.5 / 8)


def test_a_bad_rating_is_named_by_its_line(sheet, tmp_path, capsys):
    path = filled(tmp_path / "a.csv", sheet, change=lambda rating: 4)
    assert main(["human", "score", path, "--key", str(tmp_path / "out")]) == 2
    assert "a.csv, line 2: fluency must be a number from 0 to 1, not '4'" in capsys.readouterr().err


def test_a_key_is_never_overwritten_and_systems_must_share_their_rows(sheet, tmp_path, capsys):
    assert main(["human", "export", str(tmp_path / "ours.json"), "--out", str(tmp_path / "out")]) == 2
    (tmp_path / "short.jsonl").write_text('{"source": "Other.", "output": "Text."}')
    files = [str(tmp_path / name) for name in ("ours.json", "short.jsonl")]
    assert main(["human", "export", *files, "--out", str(tmp_path / "new")]) == 2
    assert "short and ours do not answer the same rows" in capsys.readouterr().err
