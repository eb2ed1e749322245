"""Comments that excuse terms, and the kinds of block that passages are in."""

import pytest

from g2lc.documents.formats import format_of
from g2lc.documents.switches import Switch, switch_in


def passages(name, source):
    return format_of(name).parse(source).passages


@pytest.mark.parametrize(
    ("comment", "terms"),
    [
        ("<!-- g2lc: ignore -->", ()),
        ("<!--g2lc:ignore-->", ()),
        ("<!-- g2lc: ignore whitelist -->", ("whitelist",)),
        ("<!-- g2lc: ignore whitelist-->", ("whitelist",)),
        ('# g2lc: ignore "sign in", C++, C#, e.g., .NET', ("sign in", "C++", "C#", "e.g.", ".NET")),
        (".. g2lc: ignore e-mail,\n   of course", ("e-mail", "of course")),
        ("{# g2lc: ignore master -- the branch's name, in git #}", ("master",)),
        ("<!-- g2lc: ignore master (the branch's name) -->", ("master",)),
        ("<!-- g2lc: ignore master, 1:1: the old names -->", ("master", "1:1")),
        ("<!-- g2lc: ignore - a quotation -->", ()),
        ("<!-- g2lc: ignore: a quotation -->", ()),
        ("<!-- g2lc: ignore, as it is a quotation -->", ()),
        ("<!-- g2lc: ignore (a quotation) -->", ()),
    ],
)
def test_terms_are_split_at_commas_and_a_remark_is_set_off(comment, terms):
    assert switch_in(comment) == Switch("ignore", terms)


def test_words_after_off_are_a_remark():
    assert switch_in("<!-- g2lc: off legal text -->") == Switch("off")


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.md", "no\n\n<!-- g2lc: ignore a, b c -->\n- yes\n- yes\n\nno\n"),
        ("a.md", "no\n\n<!-- g2lc: ignore a -->\n<!-- g2lc: ignore b c -->\n# yes\nno\n"),
        ("a.md", "no\n\nyes <!-- g2lc: ignore a, b c -->\n\nno\n"),
        ("a.mdx", "no\n\n{/* g2lc: ignore a, b c */}\n\nyes\n\nno\n"),
        ("a.rst", "no\n\n.. g2lc: ignore a, b c\n\n.. note:: yes\n\n   yes\n\nno\n"),
    ],
)
def test_terms_are_excused_in_one_block(name, source):
    found = passages(name, source)
    assert len(found) == source.count("yes") + source.count("no\n")
    for passage in found:
        assert passage.excused == (("a", "b c") if "yes" in passage.excerpt.text else ())


@pytest.mark.parametrize(
    ("name", "source"),
    [
        (
            "a.md",
            "# heading\n\nparagraph\n\n- list item\n\n  > quotation\n\n  list item\n\n|table cell|\n|-|\n\nparagraph\n",
        ),
        (
            "a.rst",
            "heading\n=======\n\nparagraph\n\n  quotation\n\n- list item\n\n"
            "+------------+\n| table cell |\n+------------+\n\nparagraph\n",
        ),
    ],
)
def test_a_passage_knows_its_kind_of_block(name, source):
    found = passages(name, source)
    assert len({passage.kind for passage in found}) == 5
    assert [passage.kind for passage in found] == [passage.excerpt.text for passage in found]
