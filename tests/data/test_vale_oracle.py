"""`g2lc check` finds what Vale finds, at the same place and with the same message. Vale must be on the PATH."""

import json
import shutil
import subprocess

import pytest
import yaml

from g2lc.cli.main import main

pytestmark = pytest.mark.skipif(not shutil.which("vale"), reason="vale is not on the PATH")

BLOCKS = """\
# A heading zap

A paragraph zap. Its second zap, with `code zap` and [a link zap](https://example.com/zap).

- an item zap
  - an inner zap

> a quotation zap
>
> - a quoted item zap

| a header zap | other |
|---|---|
| a cell zap | other |

```
a block zap
```
"""
SCOPES = [
    "text", "paragraph", "heading", "list", "table", "blockquote", "~heading", "~list", "~table", "~blockquote",
    "~blockquote & ~heading", "text & ~list", ["heading", "list"],
]  # fmt: skip

REPLACE = {"name": "replace"}
SWAPS = {
    "a value that is a pattern": (
        {"swap": {"java ?doc": "[Jj]avadoc", "oauth2?": "OAuth2?", r"py\w+": r"[Pp]y.*\b"}, "ignorecase": True},
        "The Javadoc, javadoc, JavaDoc and java doc of oauth, OAuth, OAuth2, python, Python and PYTHON.",
    ),
    "an escaped value": ({"swap": {"[Nn]ode[. ]?js": r"Node\.js"}}, "Run Node.js, nodejs or Node js."),
    "options": ({"swap": {"[Oo][Kk]": "OK|okay"}}, "It is ok, Ok or OK."),
    "options to replace with": (
        {"swap": {"kill": "stop|exit|end", "abort": "stop|exit", "utilize": "use"}, "action": REPLACE},
        "We kill, abort, utilize and Utilize.",
    ),
    "groups": (
        {"swap": {"e-mail(s?) address": "email$1 address", "five dollars": "$5"}},
        "An e-mail address, e-mails address and five dollars.",
    ),
    "the longest pattern first": ({"swap": {"file": "page", "file name": "filename"}}, "A file name of a file."),
    "capitalize": (
        {"swap": {"[Ee]-?mail": "email"}, "capitalize": True, "action": REPLACE},
        "An Email, an E-mail, an e-mail and an email.",
    ),
    "numbered values": ({"swap": {"utilize": "use"}, "message": "Not %[2]s but %[1]s, 100%%."}, "We utilize it."),
    "exceptions": ({"swap": {r"master \w+": "main"}, "exceptions": ["key"]}, "A master key and a master branch."),
}
EXISTENCES = {
    "the match in the message": ({"tokens": ["hello"], "action": REPLACE | {"params": ["hi"]}}, "Say hello."),
    "word boundaries": ({"tokens": ["cat", "caf", ""]}, "A cat, cats, a Cat, a hot-cat and a café."),
    "nonword": ({"tokens": [r"\.\.\.", r"\x{2014}", "[[:upper:]]{4}"], "nonword": True}, "So... it—is HUGE."),
    "a key in any case": ({"tokens": ["cat"], "ignoreCase": True}, "A Cat."),
    "a flag among tokens": ({"tokens": ["bar", "(?i)foo", "baz"]}, "Some bar, Bar, FOO and BAZ."),
    "raw": ({"raw": [r"\b(?:is|was)\b", r"\s*"], "tokens": [r"\w+ed"]}, "It is used, and we used it."),
    "raw alone": ({"raw": [r"(?<=\d)kB"]}, "It has 5kB, or 5 MB."),
    "append": ({"raw": [" up"], "tokens": ["set"], "append": True}, "We set up a set."),
    "a repeated group": ({"tokens": [r"(a)-\1", r"(\w+) \2"]}, "It is is a-a thing."),
    "exceptions": (
        {"tokens": [r"big \w+"], "exceptions": ["dog", "big Cat"], "ignorecase": True},
        "A big dog, big Dog, big cat and big Cat.",
    ),
    "a sentence": ({"tokens": [r"^\w+"], "scope": "sentence"}, "One thing is here. Two things are there."),
}


@pytest.fixture
def assert_same(tmp_path, monkeypatch, capsys):
    """Give a function that runs both programs on a rule and a Markdown text, and compares what they find."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "House").mkdir()
    (tmp_path / ".vale.ini").write_text("StylesPath = .\nMinAlertLevel = suggestion\n[*]\nBasedOnStyles = House\n")

    def compare(rule, text):
        (tmp_path / "House" / "Rule.yml").write_text(yaml.safe_dump(rule))
        (tmp_path / "a.md").write_text(text, encoding="utf-8")
        run = subprocess.run(
            ["vale", "--no-global", "--no-exit", "--output=JSON", "a.md"], capture_output=True, check=True
        )
        alerts = json.loads(run.stdout)["a.md"]
        theirs = [(one["Line"], one["Span"][0], one["Match"], f"{one['Message']} ({one['Check']})") for one in alerts]
        assert main(["check", "a.md", "--glossary", "House", "--format", "json"]) == 1
        findings = json.loads(capsys.readouterr().out)
        assert [(one["line"], one["column"], one["text"], one["message"]) for one in findings] == sorted(theirs)

    return compare


@pytest.mark.parametrize("scope", SCOPES, ids=str)
def test_a_scope_covers_the_same_blocks(assert_same, scope):
    assert_same({"extends": "existence", "message": "No '%s'.", "scope": scope, "tokens": [r"\w+ zap"]}, BLOCKS)


@pytest.mark.parametrize("name", SWAPS)
def test_a_substitution_rule(assert_same, name):
    values, text = SWAPS[name]
    assert_same({"extends": "substitution", "message": "Use '%s' instead of '%s'.", **values}, f"{text}\n")


@pytest.mark.parametrize("name", EXISTENCES)
def test_an_existence_rule(assert_same, name):
    values, text = EXISTENCES[name]
    assert_same({"extends": "existence", "message": "Avoid '%s'.", **values}, f"{text}\n")
