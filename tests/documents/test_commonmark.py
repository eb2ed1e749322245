"""The examples of CommonMark's specification, judged by another parser than ours."""

import json
import re
from html.parser import HTMLParser

import pytest
from conftest import SHARED
from markdown_it import MarkdownIt
from styled import mended

EXAMPLES = SHARED / "documents" / "commonmark.jsonl"
SWAPS = {"foo": "qux", "bar": "long quux", "baz": "z", "link": "tie", "the": "this", "code": "source", "one": "1st"}
TERM = re.compile(rf"(?i)(?<![^\W_])(?:{'|'.join(SWAPS)})(?![^\W_]|[#+])")  # as "C" is not in "C#"
ANY_WORD = re.compile(rf"(?i){'|'.join([*SWAPS, 'long', 'quux', *SWAPS.values()])}|\s+")


class Rendered(HTMLParser):
    """A page's markup with its code, and its prose."""

    def __init__(self, markdown):
        super().__init__()
        self.markup, self.prose, self._verbatim = [], [], 0
        parser = MarkdownIt("commonmark")
        for token in (tokens := parser.parse(markdown)):
            for link, text in zip(token.children or (), (token.children or ())[1:], strict=False):
                text.type = "code_inline" if link.type == "link_open" and link.info == "auto" else text.type
        page = parser.renderer.render(tokens, parser.options, {})
        self.feed(re.sub("<!---?>", "<!---->", page))  # empty comments, which not every Python's parser knows
        self.close()

    def handle_starttag(self, tag, attributes):
        self._verbatim += tag in ("code", "pre", "script", "style", "textarea")
        self.markup.append((tag, [pair for pair in attributes if pair[0] != "alt"]))

    def handle_endtag(self, tag):
        self._verbatim -= bool(self._verbatim) and tag in ("code", "pre", "script", "style", "textarea")
        self.markup.append(f"/{tag}")

    def handle_comment(self, text):
        self.markup.append(text)

    def handle_data(self, text):
        self.markup.append(text if self._verbatim else ANY_WORD.sub("", text))
        self.prose += [] if self._verbatim else [text]


@pytest.mark.skipif(not EXAMPLES.exists(), reason="needs the shared examples")
def test_structure_stays_and_no_prose_is_missed():
    sources = [json.loads(line)["markdown"] for line in EXAMPLES.read_text().splitlines()]
    broken, missed, changed, left = [], [], 0, 0
    for source in sources:
        outcome = mended("a.md", source, SWAPS)
        old, new = Rendered(source), Rendered(outcome.document.source)
        listed = len(outcome.skipped) + len(outcome.stuck)
        broken += [source] * (old.markup != new.markup)
        missed += [source] * (len(TERM.findall("".join(new.prose))) > listed)
        changed, left = changed + len(outcome.changes), left + listed
    assert (len(sources), broken, missed) == (655, [], [])
    assert changed > 10 * left
