"""Ordinary files that could be taken for something else: each is read rightly, or refused with the cause."""

import json
import subprocess

import pytest
from conftest import ROOT

import g2lc
from g2lc.cli.main import main
from g2lc.constraints.columns import Columns
from g2lc.data.io.requests import RowFile
from g2lc.data.io.results import write_rows
from g2lc.data.training.corpus import file_shard
from g2lc.data.training.readers import PairReader, SentenceReader
from g2lc.support import settings


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "content", "main_field", "count"),
    [
        ("notes.md", "It begins here.\nName the author, source, and year.\nWe came, saw, and left.\n", "source", 3),
        ("piped", "Name the author, source, and year.\nWe came, saw, and left.\n", "source", 2),
        ("a.csv", "keywords\nsun, hat\nprefix, suffix, stem\nrain\n", "keywords", 3),
        ("a.csv", "Keywords\n\nid,keywords,prefix\n1,sun,A\n", "keywords", 1),
        ("a.txt", "[[Rome]] is old.\nSo it is.\n", "source", 2),
        ("a.csv", 'source\n"' + "A line.\n" * 400 + '"\nNext.\n', "source", 2),
    ],
)
def test_no_row_is_lost(saved, name, content, main_field, count):
    rows = list(RowFile(saved(name, content), name, main_field, columns=Columns()))
    assert [bool(row.fields[main_field]) for row in rows] == [True] * count


def test_a_column_that_a_flags_keywords_name_makes_a_header(saved):
    rows = RowFile(saved("a", "Brand\nNordlys\n"), "a", "keywords", columns=Columns(own=("Brand",)))
    assert [row.fields for row in rows] == [{"Brand": "Nordlys"}]


def test_two_possible_headers_are_asked_about(saved):
    with pytest.raises(g2lc.DataError, match="line 1 and line 4 could each be the header"):
        list(
            RowFile(
                saved("a.csv", "keywords\nsun\nhat\nkeywords, prefix\nrain\n"), "a.csv", "keywords", columns=Columns()
            )
        )


def test_columns_of_training_data_are_known_by_what_they_hold(saved):
    for header in ("sentence1,sentence2,labels", "x,y,alike"):
        pairs = file_shard(saved("a.csv", f"{header}\nIt rains.,It is raining.,1\nIt rains.,We won.,0\n"), PairReader())
        assert [pair.positive for pair in pairs()] == [True, False]
    with pytest.raises(g2lc.DataError, match="no second sentence"):
        list(file_shard(saved("b.csv", "text,label\nIt rains.,1\nWe won.,0\n"), PairReader())())
    texts = file_shard(saved("c.csv", "id,body\n1,It rains a lot.\n2,We won the game.\n"), SentenceReader())
    assert list(texts()) == ["It rains a lot.", "We won the game."]


def test_a_table_gets_a_column_for_each_option_and_reads_back_without_its_guards(tmp_path):
    options = [{"output": "- One.", "loss": 1}, {"output": "@two", "loss": 2}]
    write_rows(
        tmp_path / "a.csv", lambda: [{"source": "- a", "output": "- One.", "method": "g2lc", "alternatives": options}]
    )
    (row,) = RowFile(tmp_path / "a.csv", "a.csv", "source", columns=Columns())
    assert [row.fields[name] for name in ("source", "output", "option_2")] == ["- a", "- One.", "@two"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("beam: {width: 2}\nbeam: {words: 3}\n", "'beam' is given twice, at line 2"),
        ("seed: 2031-14-40\n", "not valid YAML"),
        ("a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "expands to more"),
    ],
    ids=["twice", "date", "aliases"],
)
def test_a_bad_recipe_file(saved, content, message):
    with pytest.raises(g2lc.ConfigError, match=message):
        settings.read(saved("a.yaml", content), "search")


def test_another_encoding_can_be_named(saved, capsys):
    path = saved("a.txt", "Łódź is old.\n".encode("cp1250"))
    assert main(["revise", "--check", "--json", "--input", str(path), "--encoding", "cp1250", "--avoid", "new"]) == 0
    assert json.loads(capsys.readouterr().out)["source"] == "Łódź is old."


def test_an_output_keeps_its_link_and_mode_and_a_long_name_is_refused(lm, saved, tmp_path, capsys):
    (private := saved("private.txt", "")).chmod(0o600)
    (tmp_path / "link.txt").symlink_to(private)
    arguments = ["keywords", "dog", "--lm", lm, "--method", "dba", "--output"]
    assert main([*arguments, str(tmp_path / "link.txt")]) == 0
    assert (tmp_path / "link.txt").is_symlink() and private.stat().st_mode & 0o777 == 0o600 and private.read_text()
    assert main([*arguments, "x" * 300]) == 2 and "longer than the limit" in capsys.readouterr().err


def test_make_leaves_a_files_name_alone(tmp_path):
    name = f"a$(shell touch {tmp_path}/ran)$(1.csv"
    command = ["make", "-s", "-C", ROOT, "-o", "install", "search-keywords", f"INPUT={name}", "G2LC=echo"]
    assert name in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert not (tmp_path / "ran").exists()
