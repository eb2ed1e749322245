"""Vale's rules as a glossary."""

import json

import pytest

from g2lc.cli.main import main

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
    assert "is not mended: the rule gives no replacement" in capsys.readouterr().err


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
