"""Locale files: their languages, the syntax of their messages, the types of YAML, and nesting."""

import json
import subprocess
import sys

import pytest
import yaml
from styled import fixed

from g2lc.documents.formats import format_of
from g2lc.errors import ParseError
from g2lc.support.limits import HTML_NESTING, LOCALE_NESTING

SWAPS = {"color": "colour", "whitelist": "allowlist", "log in": "sign in", "folder": "bin", "R&D": "research"}


def po(header, translation):
    return f'msgid ""\nmsgstr ""\n"{header}\\n"\n\nmsgid "Pick one."\nmsgstr "{translation}"\n'


@pytest.mark.parametrize("header", ["Language: en", "Language: en_GB", "Language: ", "Language-Team: LANGUAGE"])
def test_an_english_po_file_changes(header):
    assert fixed("a.po", po(header, "Pick a color."), SWAPS) == po(header, "Pick a colour.")


@pytest.mark.parametrize("header", ["Language: es", "Language: pt_BR", "Language: enm", "X-Poedit-Language: Spanish"])
def test_a_translation_is_left(header):
    assert fixed("a.po", po(header, "El color"), SWAPS) == po(header, "El color")


@pytest.mark.parametrize("text", ["Por favor, elige un color.", "Выберите цвет color"])
def test_a_po_file_that_names_no_language_and_may_be_a_translation_is_refused(text):
    with pytest.raises(ParseError, match="Language: en"):
        fixed("a.po", po("Language: ", text), SWAPS)


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("a.yml", "---\nes:\n  title: El color\n"),
        ("a.yml", '"pt-BR":\n  title: O color\n'),
        ("a.yml", "en:\n  id: A ^color\n  no: A ^color\nfr:\n  title: Le color\n"),
        ("a.yml", "title:\n  en-GB: A ^color\n  es: El color\n  hint: A ^color\n"),
        ("a.yml", "id: A ^color\nit: A ^color\n"),
        ("a.yml", "id:\n  title: A ^color\nname:\n  it:\n    title: A ^color\n"),
        ("a.yml", "to-do:\n  title: A ^color\n"),
        ("a.json", '{"en": {"a": "A ^color"}, "es": {"a": "El color"}}'),
        ("a.json", '{"de": {"a": "Die color"}}'),
        ("a.json", '{"a": "El color", "@@locale": "es"}'),
        ("a.yml", "language: pt-BR\ntexts:\n  a: O color\n"),
        ("a.json", '{"language": "A ^color", "locale": "en", "a": {"lang": "es", "b": "A ^color"}}'),
        ("a.json", '{"$schema": "color", "a": "A ^color", "@a": {"type": "color"}, "@b": "A ^color"}'),
        ("a.json", '["A ^color: <b lang=es>el <b>color</b> color</b>, <b translate=no>color</b>, <b id=a>^color</b>"]'),
        ("a.yml", "a: |  # color\n  A ^color.\nb: A ^color\nc: A color  # g2lc: ignore\n"),
        ("a.yml", "- id: color\n  translation: A ^color\n- id: A ^color\n  name: A ^color\n"),
        ("a.yml", "a: !ENV color\nb: !!str A ^color\nc: !map\n  d: A ^color\n"),
        ("a.json", "[\"A ^color: @:color, @.upper:(color), @:menu.color and @:{'color'}.\"]"),
        ("a.json", '["A ^color {{\\n color }} <%= color %>", "{n, plural, one {{a} ^color} other {{a} ^color {b}}}"]'),
        ("a.json", '["{n, plural, one {# ^color} other {of one ^color #}}"]'),
        ("a.yml", "a: A color  # g2lc: ignore color\nb: A ^color  # g2lc: ignore folder\nc: A ^color\n"),
        (
            "a.po",
            '# g2lc: ignore color\nmsgid "a"\nmsgid_plural "b"\nmsgstr[0] "A color"\nmsgstr[1] "The color"\n\n'
            'msgid "c"\nmsgstr "A ^color"\n',
        ),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_only_english_prose_changes(name, marked, line_end):
    marked = marked.replace("\n", line_end)
    assert fixed(name, marked.replace("^", ""), SWAPS) == marked.replace("^color", "colour")


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Clear the white&list", "Clear the a&llowlist"),
        ("&Whitelist...", "Allo&wlist..."),
        ("Open the &folder", "Open the &bin"),
        ("Please log &in", "Please sign &in"),
        ("_Whitelist", "Allo_wlist"),
        ("Edit the _whitelist", "Edit the _allowlist"),
        ("Co_lor", "Co_lour"),
        ("&Pick a color", "&Pick a colour"),
        ("The R&D color && more", "The research colour && more"),
        ("Please log&nbsp;in", "Please sign&nbsp;in"),
        ("Please log\xa0in", "Please sign\xa0in"),
        ("Set white_list", "Set white_list"),
        ("The _whitelist is missing.", "The _whitelist is missing."),
        ("Open ?a=1&color=2", "Open ?a=1&color=2"),
    ],
)
def test_a_message_keeps_its_access_key_and_its_spaces(message, expected):
    assert json.loads(fixed("a.json", json.dumps([message]), SWAPS)) == [expected]
    assert fixed("a.po", po("Language: en", message), SWAPS) == po("Language: en", expected)


@pytest.mark.parametrize("new", ["off", "no", "yes", "true", "null", "n", "1e3", "12", "0o17", "2024-01-31", "1:30"])
@pytest.mark.parametrize("layout", ["a: {}\n", "a: [{}, b]\n", "a:\n- &anchor {}  # why\n"])
def test_an_edit_keeps_the_type_of_a_value(layout, new):
    edited = fixed("a.yml", layout.format("disabled"), {"disabled": new})
    assert edited == layout.format(f'"{new}"')
    assert yaml.safe_load(edited) == yaml.safe_load(layout.format(f"'{new}'"))


def test_a_value_that_is_no_string_is_left_and_a_string_gets_no_needless_quotes():
    source = "a: Off\nb: [off, 'off']\nc: Turn it off\n"
    assert fixed("a.yml", source, {"off": "down"}) == "a: Off\nb: [off, 'down']\nc: Turn it down\n"


NESTED = {
    "block.yaml": lambda depth: "".join(f"{' ' * level}a:\n" for level in range(depth - 1)) + " " * depth + "b: c",
    "lists.yaml": lambda depth: "".join(f"{'  ' * level}a:\r{'  ' * level}-\r" for level in range(depth)),
    "compact.yaml": lambda depth: "- " * (depth - 1) + "a",
    "keys.yaml": lambda depth: "? " * (depth - 1) + "a",
    "flow.yaml": lambda depth: "a: " + "[']', " * depth + "]" * depth,
    "array.json": lambda depth: '["]", ' * depth + "1" + "]" * depth,
    "icu.json": lambda depth: '["' + "{a, select, b {" * (depth // 2) + "c" + "}}" * (depth // 2) + '"]',
    "page.html": lambda depth: "<div>" * (depth * HTML_NESTING // LOCALE_NESTING) + "a",
}


@pytest.mark.parametrize("name", NESTED)
def test_nesting_up_to_the_limit_is_read(name):
    format_of(name).parse(NESTED[name](LOCALE_NESTING))


def test_what_only_looks_nested_is_read():
    format_of("a.yaml").parse("".join(f"k{number}: it's [open {{a}}\nq{number}: '['\n" for number in range(300)))
    format_of("a.json").parse(json.dumps(["[{"] * 300))
    format_of("a.html").parse("<p><font>a" * 600 + "<ul>" + "<li><a name=a>" * 600 + "<table>" + "<tr><td>a" * 600)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_nesting_past_the_limit_is_refused(tmp_path):
    names = []
    for name, nested in NESTED.items():
        for depth in (LOCALE_NESTING + 2, 600):
            names.append(f"{depth}-{name}")
            (tmp_path / names[-1]).write_bytes(nested(depth).encode())
    (tmp_path / "terms.txt").write_text("a = b\n")
    command = ["sh", "-c", 'ulimit -v 4000000; exec "$@"', "sh", sys.executable, "-m", "g2lc", "check", *names]
    run = subprocess.run([*command, "--glossary", "terms.txt"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 1
    assert run.stdout.count("is nested deeper than the limit") == len(names)
