"""`{column}` in keywords and bans."""

import json
import random

import pytest

import g2lc
from g2lc.cli.main import main
from g2lc.data.io.row import Row
from g2lc.errors import LimitError
from g2lc.research.evaluation.scores import read_outputs
from g2lc.tasks.registry import TASKS


def read(row, task="generate", **arguments):
    return g2lc.load().session.reader(task, arguments).read(row)


@pytest.mark.parametrize("task", TASKS)
def test_each_task_fills_the_runs_lists_and_the_rows(task):
    row = {"Shop name": "Fjell", "rival": "Acme", "city": "Oslo", "keywords": ["in {city}"], "avoid": ["{city} fjord"]}
    request = read(row, task, keywords=[["{Shop name}", "our shop"]], avoid="{rival}")
    assert request.keywords == (("in Oslo",), ("Fjell", "our shop"))
    assert request.avoid == ("Oslo fjord", "Acme")


def test_a_cell_stays_one_item_of_text():
    pieces = ["Smith, Jones", "a|b", ";", '"Best"', "{other}", '["x"]', "colou?r", "acme*", r"\b", "NA", "1.", "-"]
    rng = random.Random(0)
    for _ in range(50):
        cell = " ".join(rng.sample(pieces, rng.randint(1, 3)))
        request = read({"name": cell, "other": "no"}, keywords="{name}", avoid=["{name}"])
        assert request.keywords == ((cell,),)
        assert request.avoid == (cell,)


@pytest.mark.parametrize("empty", ["", "  ", None, float("nan"), [], "\u200b"])
def test_an_empty_cell_gives_no_item_and_never_half_of_one(empty):
    row = {"brand": empty}
    request = read(row, keywords=["{brand}", ["{brand}", "shop"], "socks"], avoid="{brand}")
    assert request.keywords == (("shop",), ("socks",))
    assert request.avoid == ()
    with pytest.raises(g2lc.RequestError, match="the row's 'brand' is empty") as refusal:
        read(row, avoid="cheap {brand}")
    assert refusal.value.field == "avoid"


def test_a_list_gives_an_item_for_each_member():
    row = {"names": ["Acme", "Smith, Jones", 3]}
    assert read(row, avoid="{names}").avoid == ("Acme", "Smith, Jones", "3")
    assert read(row, keywords="{names}").keywords == (("Acme",), ("Smith, Jones",), ("3",))
    assert read(row, keywords=[["{names}", "us"]]).keywords == (("Acme", "Smith, Jones", "3", "us"),)
    with pytest.raises(g2lc.RequestError, match="is a list"):
        read(row, avoid="like {names}")


def test_braces_that_name_no_column_stay():
    request = read({"brand": "Fjell"}, keywords=["{user}", "{{brand}}", "{keywords}"], avoid="{0}")
    assert request.keywords == (("{user}",), ("{{brand}}",), ("{keywords}",))
    assert request.avoid == ("{0}",)


@pytest.mark.parametrize("slip", ["{rival}", "{Rivl}", "{Rivals}", "{ Rival }"])
def test_a_misspelt_column_is_refused_unless_the_source_has_that_placeholder(slip):
    with pytest.raises(g2lc.RequestError, match=r"did you mean \{Rival\}"):
        read({"Rival": "Acme"}, avoid=slip)
    assert read({"Rival": "Acme", "source": f"Beat {slip}."}, keywords=slip).keywords == ((slip,),)


def test_a_named_column_is_not_taken_for_a_misspelt_field():
    assert read({"Banned word": "cheap"}, avoid="{Banned word}").avoid == ("cheap",)
    assert read({"keyword": "tea", "avoid": ["no {keyword}"]}).avoid == ("no tea",)


def test_a_filled_keyword_that_the_row_has_too_is_needed_once():
    assert read({"brand": "Fjell", "keywords": "Fjell"}, keywords="{brand}").keywords == (("Fjell",),)


def test_a_cell_is_held_to_the_limits_of_its_field():
    with pytest.raises(LimitError, match="characters in an item of avoid"):
        read({"a": "tea " * 100}, avoid="{a}")
    with pytest.raises(LimitError, match="too many items in keywords"):
        read({"a": [f"w{number}" for number in range(65)]}, keywords="{a}")
    with pytest.raises(g2lc.RequestError, match="unprintable"):
        read({"a": "t\0a"}, keywords="{a}")


def test_evaluate_scores_the_filled_keywords():
    (output,) = read_outputs([Row({"keywords": "{brand}", "brand": "Fjell", "output": "Fjell is here."})])
    assert output.request.keywords == (("Fjell",),)


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text('source,Brand,Rival\nTry Fjell.,Fjell,"Acme, Inc"\nBeat Zeta.,Lumo,Zeta\n')
    return ["--input", "rows.csv", "--keywords", "{Brand}", "--avoid", "{Rival}"]


@pytest.mark.parametrize("task", TASKS)
def test_the_rules_are_shown_filled_for_each_row(task, table, no_model, capsys):
    assert main([task, *table, "very", "--show-rules"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "avoid: “very”",
        "rows.csv:2: keywords: “Fjell”",
        "rows.csv:2: avoid: “Acme, Inc”",
        "rows.csv:3: keywords: “Lumo”",
        "rows.csv:3: avoid: “Zeta”",
    ]


def test_each_row_is_checked_against_its_own_cells(table, no_model, capsys):
    assert main(["revise", "--check", *table, "--json"]) == 1
    first, second = (json.loads(line)["violations"] for line in capsys.readouterr().out.splitlines())
    assert first == []
    assert [violation["rule"].partition(":")[0] for violation in second] == ["keywords", "avoid"]
