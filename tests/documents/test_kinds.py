"""What a replacement changes and leaves, kind by kind, in each format."""

import random

import pytest
from styled import KEEPING, fixed, mended

import g2lc
from g2lc.errors import ParseError
from g2lc.request import Request
from g2lc.style.mending import Mender
from g2lc.text.changes import Change, applied, composed, source_places, splices
from g2lc.text.english.articles import article_for

SWAPS = {"employee": "team member", "whitelist": "allowlist", "log in": "sign in"}


# `@` marks each word that is to change.
@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("a.md", "---\nowner: employee\n---\nEach @employee has one.\n"),
        ("a.md", "![One @employee](employee.png 'employee') and <https://x.example/employee>.\n"),
        ("a.md", "One @employee.[^employee]\n\n[^employee]: Any @employee.\n"),
        ("a.md", "- [ ] Each @employee\n\n    and this @employee\n\n        employee add\n"),
        ("a.md", "> [!NOTE]\n> Each @employee pays $5, or $6 for one @employee.\n"),
        ("a.md", '??? tip "One @employee"\n    Each @employee.\n\n=== "Tab"\n\n    The @whitelist.\n'),
        ("a.md", "<details>\n<summary>The @whitelist</summary>\n<pre>whitelist</pre>\n</details>\n"),
        ("a.md", "{{< note employee >}} and {% include employee.html %} for one @employee.\n"),
        (
            "a.md",
            "Set WHITELIST_PATH, whitelist.txt, $whitelist, /etc/whitelist or user.whitelist to the @whitelist.\n",
        ),
        ("a.md", "# Audit log\nIn use.\n\n- log\n- in\n\n| log | in |\n|-|-|\n"),
        (
            "a.md",
            "@whitelist\n\n<!-- g2lc: off -->\nwhitelist\n\n# whitelist\n<!-- g2lc: on -->\n\n@employee\n",
        ),
        ("a.md", "<!-- g2lc: ignore -->\n- The whitelist.\n- One employee.\n\nThe @whitelist.\n"),
        ("a.mdx", "{/* g2lc: ignore */}\n\nThe whitelist.\n\n<Note employee>The @whitelist.</Note>\n"),
        (
            "a.html",
            "<p class=employee>One @employee<!-- g2lc: off --> employee<!-- g2lc: on --><kbd>employee</kbd></p>",
        ),
        ("a.html", "<td>log</td><td>in</td><textarea>employee</textarea><p>One\n   @employee</p>"),
        ("a.rst", ".. g2lc: ignore\n\nThe whitelist.\n\n.. note:: The @whitelist.\n\n.. toctree::\n\n   whitelist\n"),
        ("a.rst", "See :doc:`the @whitelist <whitelist>`, :func:`whitelist` and |whitelist|.\n"),
        (
            "a.yaml",
            "employee: One @employee  # employee\nb: One employee  # g2lc: ignore\nc: &employee |\n  The @whitelist\n",
        ),
        ("a.json", '{"employee": ["{employee} is one @employee", "{n, select, employee {One @employee} other {}}"]}'),
        ("a.po", '# g2lc: ignore\nmsgid "a"\nmsgstr "One employee"\n\nmsgid "employee"\nmsgstr ""\n"One @employee"\n'),
        ("a.txt", 'She said, "Ask one employee." The Employee Benefits Act covers each @employee.\n'),
        ("a.md", 'It finds "whitelist" in the @whitelist, on the 5" disk of one @employee.\n'),
    ],
)
def test_only_prose_changes(name, marked):
    expected = marked
    for term, new in SWAPS.items():
        expected = expected.replace(f"@{term}", new)
    assert fixed(name, marked.replace("@", ""), SWAPS) == expected


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.md", "Ask an [employee](x) or an *employee's* aide.", "Ask a [team member](x) or a *team member's* aide."),
        ("a.md", "> Please log\n> in now.", "> Please sign\n> in now."),
        ("a.md", "An employee\n===========\n", "A team member\n=============\n"),
        ("a.md", "# Whitelist\n\n# Whitelist\n\n[a](#whitelist-1)", "# Allowlist\n\n# Allowlist\n\n[a](#allowlist-1)"),
        ("a.md", "# Whitelist {#whitelist}\n\n[a](#whitelist)", "# Allowlist {#whitelist}\n\n[a](#whitelist)"),
        ("a.rst", "========\nEmployee\n========\n", "===========\nTeam member\n===========\n"),
        ("a.rst", "Whitelist\n---------\n\nSee `Whitelist`_.\n", "Allowlist\n---------\n\nSee `Allowlist`_.\n"),
        ("a.txt", "EMPLOYEES LOG IN HERE", "TEAM MEMBERS SIGN IN HERE"),
        ("a.md", "# Adding an Employee to the Whitelist\n", "# Adding a Team Member to the Allowlist\n"),
    ],
)
def test_what_depends_on_a_term_follows_it(name, source, expected):
    assert fixed(name, source, SWAPS, inflect=True) == expected


@pytest.mark.parametrize(
    ("source", "swaps", "expected"),
    [
        ("We sell pens, ink, etc.", {"etc.": "and so on"}, "We sell pens, ink, and so on."),
        ("Pens, ink, etc. are sold.", {"etc.": "and so on"}, "Pens, ink, and so on are sold."),
        ("We sell pens and so on.", {"and so on": "etc."}, "We sell pens etc."),
        ("Use a tool, e.g. Make.", {"e.g.": "such as"}, "Use a tool, such as Make."),
        ("It is up to IT, so let it be.", {"IT": "support"}, "It is up to support, so let it be."),
        ("Run the CLI tool.", {"CLI": "command-line tool"}, "Run the command-line tool."),
        ("Open a Java file, or go to Java.", {"java": "Kotlin"}, "Open a Kotlin file, or go to Kotlin."),
    ],
)
def test_a_replacement_touches_only_the_term_and_its_grammar(source, swaps, expected):
    assert fixed("a.txt", source, swaps) == expected


@pytest.mark.parametrize(
    ("name", "source", "new", "expected"),
    [
        ("a.md", "The foo.\n", "*a*_b_ <c>", "The \\*a\\*\\_b\\_ \\<c>.\n"),
        ("a.html", "<p>The foo.</p>", "R&D <lab>", "<p>The R&amp;D &lt;lab&gt;.</p>"),
        ("a.json", '["The foo."]', 'a "b"', '["The a \\"b\\"."]'),
        ("a.yaml", "a: 'The foo.'\n", "users' list", "a: 'The users'' list.'\n"),
    ],
)
def test_a_replacement_stays_text(name, source, new, expected):
    assert fixed(name, source, {"foo": new}) == expected


def test_an_edit_that_would_change_the_structure_is_left_out_alone():
    outcome = mended("a.yaml", "a: The foo here\nb: One employee\n", {"foo": "x: y", **SWAPS})
    assert outcome.document.source == "a: The foo here\nb: One team member\n"
    assert [(find.text, "markup" in reason) for find, reason in outcome.stuck] == [("foo", True)]


def test_a_link_to_a_bare_name_is_a_link_in_markdown():
    assert fixed("a.md", "See the [foo](LICENSE).\n", {"foo": "terms"}) == "See the [terms](LICENSE).\n"


@pytest.mark.parametrize("piece", ["a *b ", *("*" + "😀" * size + " " for size in range(1, 6))])
def test_a_paragraph_on_which_the_parser_would_take_minutes_is_refused(piece):
    with pytest.raises(g2lc.RequestError, match="never closed"):
        fixed("a.rst", piece * 20_000, {})


def test_a_and_an_go_by_sound():
    with_an = "hour heir honest SSD FAQ npm mDNS nginx LED x-ray 8 11 18th 80 MBA uninstall update apple éclair"
    with_a = "user URL UUID one-off European unit house NASA SIM RAM 1 100 110 PDF year unanimous xylophone"
    assert [word for word in with_an.split() if article_for(word) != "an"] == []
    assert [word for word in with_a.split() if article_for(word) != "a"] == []


def test_splices_compose_as_their_texts_do():
    def edits(text):
        cuts = sorted(rng.sample(range(len(text) + 1), 2 * rng.randint(0, min(3, len(text) // 2))))
        spans = [(a, rng.choice([a, b])) for a, b in zip(cuts[::2], cuts[1::2], strict=True)]
        return [Change(a, text[a:b], "".join(rng.choices("XY ", k=rng.randint(a == b, 3)))) for a, b in spans]

    rng = random.Random(0)
    for _ in range(500):
        source = "".join(rng.choices("abc  .\n", k=rng.randint(1, 20)))
        middle = applied(source, first := edits(source))
        output = applied(middle, second := edits(middle))
        for changes in (composed(source, first, second), splices(source, output)):
            assert applied(source, changes) == output
            assert all(source[one.start : one.end] == one.before for one in changes)
        assert all(source[source_places(first)(at)] == one for at, one in enumerate(middle) if one in "abc")


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("a.yaml", "- a\n" * 40_000, "the limit for YAML is 32,000 lines"),
        ("a.mdx", "Some { text " * 200, "not closed, from '{ text"),
        ("a.json", '{\n"a": "b",\n"c" "d"\n}', "line 3 is not valid JSON"),
        ("a.po", 'msgid "a"\nmsgstr b\n', "line 2 is not valid PO"),
    ],
    ids=lambda value: value[:10],
)
def test_a_file_that_cannot_be_parsed_is_refused_with_the_place(name, source, message):
    with pytest.raises(ParseError, match=message):
        fixed(name, source, SWAPS)


@pytest.mark.parametrize(
    ("source", "word", "is_offered"),
    [
        ("It is really safe.", "really", True),
        ("It is not very safe.", "very", False),
        ("It isn't a very safe car.", "very", False),
        ("He answered correctly.", "correctly", False),
        ("It is encrypted locally first.", "locally", False),
    ],
)
def test_only_a_word_that_states_nothing_may_go_without_a_search(source, word, is_offered):
    outcome = Mender(Request(avoid=(word,)), KEEPING.markup, {}).mend(KEEPING.parse(source))
    assert (bool(outcome.doubts), bool(outcome.banned)) == (is_offered, not is_offered)
