"""Which columns a task reads, and the columns that an instruction names."""

import csv

import openpyxl
import pytest
from conftest import QUICK

import g2lc
from g2lc.cli.main import main
from g2lc.constraints.columns import read_fields
from g2lc.engine.reading import RequestReader
from g2lc.recipe import Options
from g2lc.request import FIELDS
from g2lc.tasks.registry import TASKS, fields_of

BRIEF = "Write for {Product name}, stressing {keyword}."
TABLE = [["Product name", "keyword"], ["Kettle", "speed"], ["Lamp", "{Product name}"]]


def read(row, task="generate", **defaults):
    return RequestReader(Options().recipe(task), defaults).read(row)


@pytest.mark.parametrize(
    ("instruction", "row", "filled"),
    [
        ("Sell {a} for ${b}.", {"a": "tea", "b": 2.5}, "Sell tea for $2.5."),
        ("{a} {b}", {"a": r"{b} \1", "b": "{a}"}, r"{b} \1 {a}"),
        ("{c} {} {0} {a.x} {a!r} {{a}} { {a", {"a": "tea"}, "{c} {} {0} {a.x} {a!r} {{a}} { {a"),
        ('Give {"name": {a}}', {"a": "tea"}, 'Give {"name": tea}'),
        ("Use {a}{b}{c}.", {"a": ["x", "y"], "b": None, "c": float("nan")}, "Use x, y."),
        ("In {Max words} words", {"max_words": "9"}, "In 9 words"),
        ("On {keyword}, {order}", {"keyword": "tea", "order": "true"}, "On tea, true"),
        ("Unused {a}", {"instruction": "On {sources} {instruction}", "sources": "tea"}, "On tea {instruction}"),
    ],
)
def test_an_instruction_names_columns(instruction, row, filled):
    assert read(row, instruction=instruction).instruction == filled


def test_a_slip_that_it_does_not_name_is_still_refused_and_a_cell_is_held_to_the_limits():
    with pytest.raises(g2lc.RequestError, match="did you mean 'max_words'"):
        read({"keyword": "tea", "maxwords": 3}, instruction="On {keyword}")
    with pytest.raises(g2lc.RequestError, match="too many characters in instruction"):
        read({"a": "tea " * 3000}, instruction="{a} {a}")


@pytest.fixture
def instructions(monkeypatch):
    """The instruction of each request that is read."""
    seen, read = [], RequestReader.read

    def spy(*given):
        request = read(*given)
        seen.append(request.instruction)
        return request

    monkeypatch.setattr(RequestReader, "read", spy)
    return seen


@pytest.mark.parametrize("name", ["rows.csv", "rows.xlsx", "rows"])
def test_generate_reads_a_table_of_the_users_own_columns(lm, quick, tmp_path, instructions, name):
    if name.endswith("xlsx"):
        book = openpyxl.Workbook()
        for line in (["Spring campaign"], *TABLE):
            book.active.append(line)
        book.save(tmp_path / name)
    else:
        (tmp_path / name).write_text("".join(",".join(line) + "\n" for line in TABLE))
    files = ["--input", str(tmp_path / name), "--output", str(tmp_path / "out.csv")]
    assert (
        main(["generate", *files, "--instruction", BRIEF, "--max-words", "5", "--lm", lm, "--config", str(quick)]) == 0
    )
    assert instructions == ["Write for Kettle, stressing speed.", "Write for Lamp, stressing {Product name}."]
    assert [row[:2] for row in csv.reader((tmp_path / "out.csv").read_text().splitlines())] == TABLE
    assert main(["evaluate", "generate", "--input", str(tmp_path / "out.csv")]) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--input", "rows.csv", "--instruction", "Sell {prodcut}."], "no header with a 'instruction' or 'prodcut'"),
        (["Sell {product}.", "--input", "rows.csv"], "--instruction gives one for all rows"),
        (["Sell it.", "--instruction", "Buy it."], "as an argument or with --instruction, not both"),
    ],
)
def test_a_wrong_way_to_give_it_is_told_the_right_one(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text("product\nKettle\n")
    assert main(["generate", *arguments]) == 2 and message in capsys.readouterr().err


def test_editor_run_fills_it_and_reads_every_field(lm, instructions):
    rows = [{"keywords": ["dog"], "Max chars": 12, "topic": "pets"}]
    (result,) = g2lc.load(lm=lm, config=QUICK).run("keywords", rows, instruction="On {topic}.")
    assert instructions == ["On pets."] and len(result.output) <= 12


def test_a_common_word_and_another_tasks_empty_field_pass_through():
    row = {"keywords": "dog", "toward": "", "novelty": "NA", "glossaries": "x", "introduction": "Hello", "Words": 7}
    row |= {"Character": "Anna", "Word count": 3, "Source (old)": "x", "Exclude": "no", "Limit": 2, "Length": 9}
    assert read(row, "keywords") == read({"keywords": "dog"}, "keywords")


@pytest.mark.parametrize("task", TASKS)
def test_a_field_that_the_task_does_not_take_is_refused(task):
    others = FIELDS.keys() - {"source", *fields_of(TASKS[task])}
    assert others
    for name in others:
        with pytest.raises(g2lc.RequestError, match=f"the task {task} takes no {name}"):
            read({"source": "A dog.", name.title(): "1"}, task)
    assert read({"toward": "Rome"}, "generate", instruction="Go to {toward}.").instruction == "Go to Rome."


@pytest.mark.parametrize(
    ("field", "headers"),
    [
        ("max_chars", "Max characters; Maximum length; Character limit; Char. limit; Max chars (incl. spaces); maxLen"),
        ("max_words", "Word limit; Maximum words; Max. word count; Most words; Max number of words"),
        ("min_words", "Minimum words; Fewest words"),
        (
            "avoid",
            "Banned words; Words to avoid; Don’t use; Forbidden terms; Avoid (optional)",
        ),
        ("keywords", "Required words; Must include; Words to use; Key words"),
        ("prefix", "Starts with"),
        ("n_best", "Number of options"),
        ("max_sentences", "Sentence limit"),
    ],
)
def test_a_header_that_plainly_means_a_field_is_refused_with_its_name(field, headers):
    for header in headers.split("; "):
        with pytest.raises(g2lc.RequestError, match=f"did you mean '{field}'"):
            read({"source": "A dog.", header: "9"}, "revise")


def test_a_rows_lists_join_those_of_the_run_and_its_entry_wins():
    run = read_fields(
        {"keywords": "app, tea", "avoid": "very", "glossary": "kid = child; US = America", "max_words": 5}
    )
    row = {"keywords": "tea, now", "avoid": "bad", "glossary": "kid = youngster; log in = sign in", "max_words": 9}
    request = read(row, "revise", **run)
    assert (request.keywords, request.avoid, request.max_words) == ((("tea",), ("now",), ("app",)), ("bad", "very"), 9)
    found = request.glossary.occurrences("A kid must log in for us in the US.", False)
    assert [one.entry.replacements for one in found] == [("youngster",), ("sign in",), ("America",)]
    assert len(run["glossary"].occurrences("A kid must log in.", False)) == 1
    for chain in ("child = infant", "tot = kid"):
        with pytest.raises(g2lc.RequestError, match="is itself a term"):
            read({"glossary": chain}, "revise", **run)
