"""Vale's rules as a glossary."""

import json
import re

import pytest
import yaml

from g2lc.cli.main import main
from g2lc.data.io.glossaries import read_glossary
from g2lc.errors import DataError

STYLE = {
    "Words": """extends: substitution
message: "Use '%s' instead of '%s'."
ignorecase: true
swap:
  '(?:white|allow)[- ]list': allowlist
  'e-?mail(s?) address': email$1 address
  colour: color
""",
    "Slang": "extends: existence\nmessage: Avoid '%s'.\ntokens: [tl;dr, 'y+m+v']\nexceptions: [yymv]\n",
    "Stops": "extends: existence\nmessage: No stop.\nscope: heading\nnonword: true\ntokens: ['[a-z]\\.$']\n",
    "Case": "extends: capitalization\nmessage: Case.\nmatch: $sentence\n",
}


@pytest.fixture
def style(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "House").mkdir()
    for name, rule in STYLE.items():
        (tmp_path / "House" / f"{name}.yml").write_text(rule)
    return tmp_path


def test_a_style_is_read_with_its_patterns_scopes_and_messages(style, capsys):
    (style / "a.md").write_text("# Hello.\n\nThe White-list, ymmv and yymv. TL;DR.\n\n`colour` and colourful.\n")
    assert main(["check", "a.md", "--glossary", "House", "--format", "json"]) == 1
    printed = capsys.readouterr()
    assert [(one["line"], one["message"]) for one in json.loads(printed.out)] == [
        (1, "No stop. (House.Stops)"),
        (3, "Use 'allowlist' instead of 'White-list'. (House.Words)"),
        (3, "Avoid 'ymmv'. (House.Slang)"),
    ]
    assert "not applied (1): House.Case" in printed.err


def test_a_substitution_is_mended_and_a_pattern_with_no_replacement_is_listed(style, no_model, capsys):
    (style / "a.md").write_text("# Hello.\n\nColour your e-mail address.\n")
    assert main(["fix", "a.md", "--glossary", "House"]) == 1
    assert (style / "a.md").read_text() == "# Hello.\n\nColor your email address.\n"
    assert "is not fixed: the rule gives no replacement" in capsys.readouterr().err


def test_a_replacement_takes_the_form_of_what_it_replaces(style, script):
    (style / "Forms.yml").write_text("extends: substitution\nswap: {'disabled?': turn off, chapter: pages|sections}\n")
    (style / "a.md").write_text("It is disabled. See this chapter.\n")
    script.good = ["It is turned off.", "See this section."]
    assert main(["fix", "a.md", "--glossary", "Forms.yml", "--generator", script.folder]) == 0
    assert (style / "a.md").read_text() == "It is turned off. See this section.\n"


@pytest.mark.parametrize(
    ("tokens", "status", "message"), [("['(']", 2, "not a regular expression"), ("['(a|aa)+$']", 1, "ran for over")]
)
def test_a_bad_pattern_is_named(style, capsys, tokens, status, message):
    (style / "Bad.yml").write_text(f"extends: existence\nmessage: Bad.\ntokens: {tokens}\n")
    (style / "a.md").write_text("a" * 60 + "!")
    assert main(["check", "a.md", "--glossary", "Bad.yml"]) == status
    told = "".join(capsys.readouterr())
    assert message in told and "Bad.yml" in told


def swap_rule(swap, **others):
    return yaml.safe_dump({"extends": "substitution", "message": "Use '%s'.", "swap": swap, **others})


@pytest.mark.parametrize(
    ("value", "replacements"),
    [
        (r"Node\.js", ("Node.js",)),
        ("[Jj]avadoc", ("Javadoc", "javadoc")),
        ("(?:Git|Bit)Hub|forge", ("GitHub", "BitHub", "forge")),
        ("Node.js", ("Node.js",)),
        ("C++|pilot(s)", ("C++", "pilot(s)")),
        (r"and\|or", ("and|or",)),
        ("$5", ("$5",)),
        ("OAuth2?", ()),
        ("[sic]", ()),
        (r"[Pp]y.*\b", ()),
        (r"v\d", ()),
    ],
)
def test_a_pattern_is_never_a_replacement(style, value, replacements):
    (style / "Terms.yml").write_text(swap_rule({"wrong": value}))
    [found] = read_glossary(style / "Terms.yml").occurrences("It is wrong.")
    assert found.entry.replacements == replacements


def test_fix_leaves_what_a_value_matches_and_lists_what_it_cannot_spell(style, no_model, capsys):
    swap = {"java[ -]?doc": "[Jj]avadoc", "wi-?fi": r"Wi\-Fi", "oauth2?": "OAuth2?"}
    (style / "Terms.yml").write_text(swap_rule(swap, ignorecase=True))
    (style / "a.md").write_text("Read the Javadoc of wifi, OAuth and oauth.\n")
    assert main(["fix", "a.md", "--glossary", "Terms.yml"]) == 1
    assert (style / "a.md").read_text() == "Read the Javadoc of Wi-Fi, OAuth and oauth.\n"
    assert "'oauth' is not fixed: the rule gives no replacement" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("scope: heading.h1", "scope: heading.h1"),
        ("scope: raw", "scope: raw"),
        ("scope: [sentence, heading]", "scope: sentence, heading"),
        ("ignorcase: true", "the key ignorcase"),
    ],
)
def test_a_rule_that_cannot_be_followed_is_named_with_the_reason(style, line, reason):
    (style / "House" / "Odd.yml").write_text(f"extends: existence\nmessage: No.\ntokens: [odd]\n{line}\n")
    glossary = read_glossary(style / "House")
    assert glossary.unread == ("House.Case (extends: capitalization)", f"House.Odd ({reason})")
    assert not glossary.occurrences("Odd and odd", block="heading")
    with pytest.raises(DataError, match=re.escape(reason)):
        read_glossary(style / "House" / "Odd.yml")


def test_a_pattern_that_compiles_only_beside_another_is_named(style, capsys):
    (style / "Bad.yml").write_text(swap_rule({"aa(": "x", "b)": "y"}))
    (style / "a.md").write_text("aa b\n")
    assert main(["check", "a.md", "--glossary", "Bad.yml"]) == 1
    assert "Bad.yml: a pattern is not a regular expression" in "".join(capsys.readouterr())
