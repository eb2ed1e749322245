"""A text without its markup, and the ways back: a change mapped to the source, and a free rewrite restored."""

import random
import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from styled import fixed

from g2lc.documents.excerpt import Excerpt
from g2lc.documents.restoring import Restorer
from g2lc.engine.planning import plan
from g2lc.request import Request
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.registry import TASKS
from g2lc.text.markup import inline_markup
from g2lc.text.sentence import Sentence

KEEPING = Keeping(("markup",))
PARSER = MarkdownIt("commonmark").enable("strikethrough")
WORDS = "the cat dog sees river über café it’s old big near small runs (today) “now” here, there. We".split()
ATOMS = ["`a *b*`", "{name}", "%1$d", "https://a.example/_x_", "<me@a.example>", "![a](b.png)", "&amp;", r"\*"]
ATOMS += ["<kbd>Ctrl</kbd>", "/etc/hosts", "<!-- note -->", "🎉", "[^1]", "ten&nbsp;cats", "<b>x</b><i>y</i>"]
WRAPPERS = [("**", "**"), ("_", "_"), ("~~", "~~"), ("[", "](/a 'b c')"), ("<em>", "</em>"), ('<i id="a>b">', "</i>")]


def marked_up(rng):
    """Return a paragraph of distinct atoms and plain words, with wrappers that nest or lie apart."""
    words = ["We", *rng.choices(WORDS, k=rng.randint(4, 12))]
    for atom in rng.sample(ATOMS, rng.randint(0, 3)):
        words.insert(rng.randint(1, len(words)), atom)
    for opener, closer in rng.sample(WRAPPERS, rng.randint(0, 3)):
        start = rng.randrange(len(words))
        stop = start + rng.randint(1, 4)
        words[start:stop] = [opener + " ".join(words[start:stop]) + closer]
    return " ".join(words) + "."


def reworded(rng, text):
    """Return the text with a few words replaced, deleted, added or moved."""
    sentence = Sentence(text)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(sentence))
        word = sentence.bare[at]
        new = rng.choice([["lottery"], ["a", "lottery"], [word, "too"], []])
        sentence = sentence.splice(at, at + 1, new or ["very"] * (len(sentence) == 1))
        if not new and rng.random() < 0.7:
            to = rng.randint(0, len(sentence))
            sentence = sentence.splice(to, to, [word])
    return sentence.text


class Rendered(HTMLParser):
    """Each element of a paragraph as another parser renders it, with the elements that are round it."""

    def __init__(self, markdown):
        super().__init__()
        self.elements = []
        self._open = []
        self.feed(PARSER.renderInline(markdown))

    def handle_starttag(self, tag, attributes):
        self.elements.append(repr((tag, attributes, self._open)))
        self._open.append(tag)

    def handle_startendtag(self, tag, attributes):
        self.elements.append(repr((tag, attributes)))

    def handle_endtag(self, tag):
        self.elements.append(f"/{self._open.pop()} {tag}")


def structure(markdown):
    """Return the rendered elements. Those of atoms are listed without their wrappers, as an atom may move."""
    elements = Rendered(markdown).elements
    return sorted(re.sub(r"^(\('(?:code|kbd|a', \[\('href', 'mailto)).*", r"\1", element) for element in elements)


def test_an_accepted_rewrite_keeps_all_the_markup_and_renders_to_the_same_structure():
    rng = random.Random(0)
    accepted = 0
    for _ in range(400):
        source = marked_up(rng)
        planned = plan(TASKS["correct"], KEEPING, Request(source))
        views = [segment.rules.request.source for segment in planned.segments]
        assert planned.joined([one.restore(view) for one, view in zip(planned.segments, views, strict=True)]) == source

        texts = [one.restore(reworded(rng, view)) for one, view in zip(planned.segments, views, strict=True)]
        if None in texts:
            continue
        accepted += 1
        output = planned.joined(texts)
        pieces = [re.sub("ten|cats", "", atom) for atom in ATOMS]
        assert [output.count(piece) for piece in pieces] == [source.count(piece) for piece in pieces], (source, output)
        assert structure(output) == structure(source), (source, output)
    assert accepted > 100


def test_a_word_added_at_the_end_leaves_the_rest_byte_for_byte():
    rng = random.Random(1)
    for _ in range(400):
        source = re.sub(" (?=old|big)", lambda _: rng.choice(["\n", "  ", "\xa0", "\n> "]), marked_up(rng))
        view = KEEPING.view(source + " End")
        assert Restorer(source + " End", view).restore(view.text + " too") == source + " End too"


def test_the_prose_is_what_another_parser_shows():
    rng = random.Random(2)
    for _ in range(400):
        source = marked_up(rng)
        for atom in ATOMS:
            source = source.replace(atom, "cat")
        prose = Excerpt.whole(source).without_markup(inline_markup(source))
        assert prose.text == re.sub(r'<(?:[^">]|"[^"]*")*>', "", PARSER.renderInline(source))
        assert "".join(source[start] for start in prose.starts) == prose.text


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("2 * 3 * 4 and a*b", []),
        ("***a** b*", ["*", "**", "**", "*"]),
        ("`{` and `}`", ["`{`", "`}`"]),
        ("%*d of %*d", ["%*d", "%*d"]),
        ("_@maria_ wrote __init__.py", ["_", "@maria", "_", "__init__.py"]),
        ("See [it][ref] or [that]({{ site.url }}/a).", ["[", "][ref]", "[", "]({{ site.url }}/a)"]),
        ("<0>Read</0> <xliff:g id='n'>it</xliff:g>", ["<0>", "</0>", "<xliff:g id='n'>", "</xliff:g>"]),
        ("    1. <div>*Open* &brandName;", ["<div>", "*", "*", "&brandName;"]),
        ("*one\n\ntwo*", []),
        ("\ud800 *é* \0 `ü`", ["*", "*", "`ü`"]),
    ],
)
def test_the_parser_and_the_patterns_find_each_piece_once(text, pieces):
    assert [text[span.start : span.stop] for span in inline_markup(text)] == pieces


@pytest.mark.parametrize(
    ("source", "rewrite", "expected"),
    [
        ("It costs ten&nbsp;euros here.", "Here it costs ten euros.", "Here it costs ten&nbsp;euros."),
        ("It costs ten&nbsp;euros.", "Euros: it costs ten.", None),
        ("A rich tap&shy;estry hangs.", "A fine tapestry hangs.", "A fine tap&shy;estry hangs."),
        ("A rich tap\xadestry hangs.", "A rich rug hangs.", "A rich rug hangs."),
        ("<b>Hello </b><i>you</i> there.", "Hello you here.", "<b>Hello </b><i>you</i> here."),
        ("Wait *... or not* now.", "Stop ... or not now.", "Stop *... or not* now."),
        ("[New York](a) or [York](b) now.", "York or New York.", "[York](b) or [New York](a)."),
        ("Use [.gitignore](/a) now.", "Use .gitignore today.", "Use [.gitignore](/a) today."),
    ],
)
def test_a_rewrite_gets_back_what_lay_between_and_inside_its_words(source, rewrite, expected):
    assert Restorer(source, KEEPING.view(source)).restore(rewrite) == expected


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html", "en.json"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("log&nbsp;in", "sign&nbsp;on&nbsp;to"),
        ("log\xa0in", "sign\xa0on\xa0to"),
        ("web&#160;site", "website"),
        ("tap&shy;es&shy;try", "rug"),
        ("tap\xadestry", "rug"),
    ],
)
def test_a_term_keeps_its_no_break_space_and_loses_its_soft_hyphens(name, old, new):
    frame = '{"a": "See the %s here."}' if name.endswith("json") else "See the %s here."
    swaps = {"log in": "sign on to", "web site": "website", "tapestry": "rug"}
    assert fixed(name, frame % old, swaps) == frame % new


def test_offsets_in_utf_8_give_the_same_part_as_the_bytes():
    text = "aé€🎉 b\u00ad🎉"
    part_between = Excerpt.whole(text).by_bytes()
    offsets = [len(text[:index].encode()) for index in range(len(text) + 1)]
    for start in offsets:
        for stop in offsets:
            assert part_between(start, stop).text == text.encode()[start:stop].decode()
