"""Pages and templates of HTML: their languages, their template code and their charsets."""

import random

import pytest
from styled import fixed

from g2lc.documents.formats import FORMATS
from g2lc.text.charsets import html_charset

SWAPS = {"color": "colour", "log in": "sign in"}


def assert_marked_words_change(name, marked):
    """`^` marks each word that is to change."""
    assert fixed(name, marked.replace("^", ""), SWAPS) == marked.replace("^color", "colour")


@pytest.mark.parametrize(
    "marked",
    [
        '<html lang="es"><title>El color</title><p>Un color<p lang="en-GB">A ^color<p>Otro color</html>',
        "<html lang=en><p>A ^color, <i lang=es>un color <b lang=EN>or ^color</b> color</i>, and a ^color.</p>",
        '<p xml:lang="fr" lang="en">color</p><p>A ^color</p>',
        '<ul><li lang="es">color<ul><li>color</ul> color<li>A ^color</ul>',
        '<table><tr lang="es"><td>color<td lang="en">A ^color<td>color<tr><td>A ^color</table>',
        '<dl><dt lang="es">color<dd>A ^color</dl><select><option lang=es>color<option value=a>A ^color</select>',
        '<div lang="es"><div>color</div> color <b><div>color</b> color</div></div> A ^color',
        '<b><div lang="es">color</b> color</div> A ^color',
        '<p translate="no">color <b translate="yes">a ^color</b></p><p class="big notranslate">color</p>',
        '<div lang="es"><p translate="yes">color</p></div><div translate="no"><p lang="en">color</p></div>',
        '<pre><span lang="en" translate="yes">color</span></div> color</pre><p>A ^color</p>',
        '<p data-lang="es" title="lang=es translate=no">A ^color <a hreflang="es" :lang="code">or ^color</a></p>',
        '<html lang="{{ page.lang }}"><p lang="">A ^color</p><p lang="${locale}">A ^color</p>',
        '<p>A ^color <img lang="es" src="a.png"> or ^color <span lang="es"/> or ^color</p>',
        '<meta http-equiv="Content-Language" content="es"><p>Un color<p lang="en">A ^color',
        '<meta http-equiv="content-language" content="en-GB"><meta name="a" content="es"><p>A ^color',
        "---\nlayout: color\n---\n<p>A ^color</p>",
        '---\r\nlang: es\r\n---\r\n<p>Un color</p><p lang="en">A ^color</p>',
        '<select><option>color<option value="a">A ^color<option :value="a">A ^color</select>',
        '<p>A ^color <i class="material-icons big">color</i></p><div class=mermaid>color</div><p class=math-fun>^color',
    ],
)
def test_only_english_changes(marked):
    assert_marked_words_change("a.html", marked)


@pytest.mark.parametrize("name", ["a.md", "a.mdx"])
def test_an_element_in_markdown_keeps_its_language_across_paragraphs(name):
    marked = 'A ^color, <span lang="es">un color</span>.\n\n<div lang="es">\n\nUn color.\n\nOtro *color*.\n\n</div>\n\n'
    assert_marked_words_change(name, f"{marked}A ^color.\n")


def test_language_and_translate_are_inherited_as_in_a_tree():
    def element(is_english, is_translated, depth):
        name = rng.choice(["div", "section"] if depth < 2 else ["em", "span"])
        language = rng.choice([None, None, "en", "en-US", "de"])
        translate = rng.choice([None, None, None, "yes", "no"])
        attributes = ""
        if language:
            attributes += f' lang="{language}"'
            is_english = language != "de"
        if translate:
            attributes += f" translate={translate}"
            is_translated = translate == "yes"
        word = " the ^color too " if is_english and is_translated else " the color too "
        children = [element(is_english, is_translated, depth + 1) for _ in range(rng.randint(0, 3 - depth))]
        return f"<{name}{attributes}>{word}{word.join(children)}{word}</{name}>"

    rng = random.Random(0)
    for _ in range(40):
        assert_marked_words_change("a.html", element(True, True, 0))


@pytest.mark.parametrize(
    "marked",
    [
        "<p>A ^color: <%= color %> <% if a > color %> or ^color<% end %> <%# color %></p>",
        "<p>A ^color <?php if ($a > color) { echo 'the color'; } ?> or ^color <?= color ?></p><?php color",
        "<p>{{\n  color\n}} is a ^color {# the color\n#}</p>{% set a = color %}",
        "<p {% if a > color %}hidden{% endif %}>A ^color</p><a href=<%= a > color %>>A ^color</a>",
        "{% comment %}the color{% endcomment %}{% block content %}A ^color{% endblock %}",
        "@for (color of all; track color) {\n<li>A ^color</li>\n} @if (a < color) { A ^color } @let a = color;",
        "<#if color gt 1>A ^color</#if><@show color />",
        "@foreach (var color in Model.All()) { <p>A ^color @(color + 1)</p> } @elseif (color) @section('color')",
        "@model color\n@{ var color = new { a = 1 }; }@* color *@<p>A ^color</p>@php color; @endphp",
        "% for color in colors:\n<p>A ^color <mat-icon>color</mat-icon> <code-block>color</code-block>\n% endfor",
        "<p>[% color %] is a ^color. Ask @ann (the ^color expert).</p>",
    ],
)
def test_template_code_is_left(marked):
    assert_marked_words_change("a.html", marked)


@pytest.mark.parametrize("space", ["&nbsp;", "&#160;", "\xa0"])
def test_a_term_keeps_its_no_break_space(space):
    assert fixed("a.html", f"<p>Please log{space}in now.</p>", SWAPS) == f"<p>Please sign{space}in now.</p>"


def test_a_comment_excuses_a_term_in_the_next_element_alone():
    source = "<!-- g2lc: ignore color --><ul><li>A color<li>One color, so log in now</ul><p>A color</p>"
    assert fixed("a.html", source, SWAPS) == source.replace("log in", "sign in").replace("color</p>", "colour</p>")


def test_each_passage_has_the_kind_of_its_block():
    source = "<h1>a</h1><p>b<ul><li><p>c</p><blockquote>d</blockquote>e</ul><table><tr><td>f</table>g"
    kinds = [passage.kind for passage in FORMATS["html"].parse(source).passages]
    assert kinds == ["heading", "paragraph", "list item", "quotation", "list item", "table cell", "paragraph"]


@pytest.mark.parametrize(
    ("head", "charset"),
    [
        ("<meta charset=KOI8-R>", "koi8-r"),
        ('<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=iso-8859-2">', "iso8859-2"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>', "cp1252"),
        ('<!-- <meta charset="koi8-r"> --><meta charset="utf-8">', "utf-8"),
        ('<meta name="description" content="Set charset=koi8-r">', None),
        ('<script charset="koi8-r"></script><body><xmp><meta charset="koi8-r">', None),
        ('<meta charset="{{ charset }}">', None),
        *[(f'<meta charset="{label}">', None) for label in ("utf-16", "utf-7", "hex", "unicode_escape", "nothing")],
    ],
)
def test_the_charset_that_a_page_declares(head, charset):
    assert html_charset(head) == charset
