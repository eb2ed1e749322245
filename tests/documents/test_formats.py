"""Seeded documents of each format, in which the same common words are prose and markup.

Each is written twice: as it is, and as it should be once the words of its prose are replaced.
"""

import json
import random
import textwrap

import polib
import pytest
import yaml
from docutils import nodes
from docutils.core import publish_doctree
from markdown_it import MarkdownIt
from styled import fixed

SWAPS = {"note": "remark", "title": "headline text", "code": "law", "name": "tag & label", "link": "tie", "in": "at"}
WORDS = [*SWAPS, "import", "garden", "with", "café", "road", "other", "one", "value"]


class Writer:
    """`word` is never prose. `text` is, so it has the replacements if the document `is_fixed`."""

    def __init__(self, seed, is_fixed):
        self.random, self.is_fixed = random.Random(seed), is_fixed
        self.pick, self.count = self.random.choice, 0

    def word(self):
        return self.pick([*SWAPS])

    def key(self):
        self.count += 1
        return f"{self.word()}{self.count}"

    def text(self):
        words = ["so", *self.random.sample(WORDS, self.random.randint(1, 4)), "too"]
        return " ".join(SWAPS.get(word, word) if self.is_fixed else word for word in words)

    def some(self, makers, joiner, most=4):
        return joiner.join(self.pick(makers)() for _ in range(self.random.randint(1, most)))


def indented(text, first, rest=None):
    return first + textwrap.indent(text, rest or " " * len(first), lambda line: rest or line.strip())[len(first) :]


def markdown_line(w, *more):
    text, word = w.text, w.word
    return f"{text()} " + w.some([
        text, lambda: f"*{text()}*", lambda: f"**{text()} `{word()}`**", lambda: f"``{word()} ` {word()}``",
        lambda: f'[{text()}](/{word()} "{word()}")', lambda: f"![{text()}]({word()}.png)", lambda: f"[{text()}][link]",
        lambda: f"https://example.org/{word()}", lambda: f"--{word()}", lambda: f"{word()}()", lambda: f"${word()}$",
        lambda: f'<b title="{word()}">{text()}</b>', lambda: f"<code>{word()}</code>", *more,
    ], " ")  # fmt: skip


def markdown_blocks(w, depth=0):
    line, word = lambda: markdown_line(w), w.word
    inner = [
        lambda: indented(f"{line()}\n\n{markdown_blocks(w, depth + 1)}", w.pick(["- ", "1. "])) + "\n\n***",
        lambda: indented(markdown_blocks(w, depth + 1), "> ", "> "),
    ]
    return w.some([
        line, lambda: f"{line()}\n{line()}", lambda: f"## {line()}", lambda: f"{w.text()}\n---",
        lambda: f"```{word()}\n{word()} {word()}\n\n# {word()}\n```", lambda: f"***\n\n    {word()} {word()}",
        lambda: f"| {w.text()} | {w.text()} |\n|---|--:|\n| {line()} | `{word()}` |", lambda: f"$$\n{word()}\n$$",
        lambda: f"<!-- {word()} -->", *inner * (depth < 2),
    ], "\n\n")  # fmt: skip


def markdown(w):
    front = w.pick(["", f"---\ntitle: {w.word()}\n---\n\n", f'+++\ntitle = "{w.word()}"\n+++\n\n'])
    admonition = f'!!! note "{w.text()}"\n\n    {w.text()}\n\n        {w.word()}'
    return f"{front}{markdown_blocks(w)}\n\n{admonition}\n\n{myst(w)}\n\n[link]: /{w.word()}\n"


def myst(w, depth=0):
    """MyST and templates. A fence is longer than those inside it."""
    text = w.text
    word = w.word
    fence = w.pick("`~:") * (6 - depth)
    blocks = [
        lambda: f"{text()} {{term}}`{word()}` {{{{\n{word()} }}}} {text()}",
        lambda: f"({word()})=\n## {text()}",
        lambda: f"% {word()}\n{text()}",
        lambda: f"{fence}{{{w.pick(['code-block', 'unknown'])}}} {word()}\n{word()}\n\n{word()}\n{fence}",
        lambda: f"```\n{{% if {word()}\n:::{{note}}\n{word()}\n```",
        lambda: f"{{{{< chart {word()} >}}}}\n{word()}\n\n{word()}\n{{{{< /chart >}}}}",
    ]
    containers = [
        lambda: f"{fence}{{note}} {text()}\n:class: {word()}\n\n{myst(w, depth + 1)}\n{fence}",
        lambda: f"{fence}{{figure}} {word()}\n{myst(w, depth + 1)}\n{fence}",
        lambda: f"{{% if {word()} %}}\n{myst(w, depth + 1)}\n{{% endif %}}",
        lambda: indented(myst(w, depth + 1), "> ", "> "),
        lambda: indented(f"{text()}\n\n{myst(w, depth + 1)}", "- ") + "\n\n***",
    ]
    if depth < 3:
        blocks.extend(containers)
    return w.some(blocks, "\n\n", most=3)


def mdx(w):
    def line():
        return markdown_line(w, lambda: f"{{{w.word()} + '}}'}}", lambda: f"<Icon name={{{w.word()}}} />")

    return f"import {w.word()} from './{w.word()}'\n\n" + w.some([
        line, lambda: f"# {line()}", lambda: f"export const {w.word()} = {{\n\n  title: '{w.word()}',\n}}",
        lambda: f'<Tab title="{w.word()}" on={{() => {w.word()} > 1}}>\n    {line()}\n</Tab>',
        lambda: f"```js\nimport {w.word()} {{\n```", lambda: f":::note\n{line()}\n:::", lambda: f"{{/* {w.word()} */}}",
    ], "\n\n") + "\n\n[link]: /note\n"  # fmt: skip


def html(w, depth=0):
    def text():
        return w.text().replace("&", "&amp;").replace("é", "&eacute;")

    def line():
        return w.some([
            text, lambda: f"<em>{text()}</em>", lambda: f'<a href="/{w.word()}" title={w.word()}>{text()}</a>',
            lambda: f"<code>{w.word()}</code>", lambda: f'<img src="{w.word()}">', lambda: f"<!-- {w.word()} -->",
            lambda: f"{{{{ {w.word()} }}}}",
        ], w.pick([" ", "\n    "]))  # fmt: skip

    return w.some([
        lambda: f"<p>{line()}</p>", lambda: f"<ul><li>{line()}<li>{line()}</ul>", lambda: f"<title>{text()}</title>",
        lambda: f"<script>if (a < {w.word()}) '<p>{w.word()}'</script>", lambda: f"<style>{w.word()} {{}}</style>",
        lambda: f"<pre><b>{w.word()}</b> {w.word()}</pre>", lambda: f'<link rel="{w.word()}">',
        *[lambda: f'<div class="{w.word()}">\n\n    {html(w, depth + 1)}\n</div>'] * (depth < 2),
    ], "\n")  # fmt: skip


def rst_line(w):
    text, word = w.text, w.word
    return f"{text()} " + w.some([
        text, lambda: f"*{text()}*", lambda: f"**{text()}**", lambda: f"``{word()} {word()}``", lambda: f"`{word()}`",
        lambda: f":code:`{word()}`", lambda: f"`{text()} <https://example.org/{word()}>`__", lambda: f"{word()}()",
    ], " ")  # fmt: skip


def rst_table(w):
    rows = [[w.text(), f"``{w.word()}``", w.text()] for _ in range(2)]
    sizes = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows = [[cell.ljust(size) for cell, size in zip(row, sizes, strict=True)] for row in rows]
    grid, simple = "+" + "+".join("-" * (size + 2) for size in sizes) + "+", "  ".join("=" * size for size in sizes)
    as_grid = [grid, *(line for row in rows for line in (f"| {' | '.join(row)} |", grid))]
    return "\n".join(w.pick([as_grid, [simple, *("  ".join(row).rstrip() for row in rows), simple]]))


def rst_blocks(w, depth=0):
    line, word = lambda: rst_line(w), w.word
    inner = [
        lambda: indented(f"{line()}\n\n{rst_blocks(w, depth + 1)}", w.pick(["- ", "#. "])),
        lambda: ".. note::\n\n" + indented(rst_blocks(w, depth + 1), "   "),
    ]
    return w.some([
        line, lambda: f"{line()}\n{line()}", lambda: f"{w.text()}::\n\n    {word()} {word()}", lambda: rst_table(w),
        lambda: f".. code:: text\n   :class: {word()}\n\n   {word()} {word()}", lambda: f".. {word()} {word()}",
        lambda: f"{w.text()}\n    {line()}", lambda: f".. _{w.key()}:", lambda: f">>> {word()} {word()}",
        lambda: f".. warning:: {line()}", lambda: f".. image:: {word()}.png", *inner * (depth < 2),
    ], "\n\n")  # fmt: skip


def rst(w):
    titles = [f"{w.text()} {number}" for number in range(2)]
    return "".join(f"{title}\n{'=' * len(title)}\n\n{rst_blocks(w)}\n\n" for title in titles)


def message(w):
    text, word = w.text, w.word
    return f"{text()} " + w.some([
        text, lambda: f"{{{word()}}}", lambda: f"%({word()})s", lambda: f"<link>{text()}</link> <code>{word()}</code>",
        lambda: f"{{{word()}, select, {word()} {{{text()}}} other {{{text()} {{{word()}, number}}}}}}",
        lambda: f"\\ 5\" it's\n{text()}",
    ], " ")  # fmt: skip


def messages(w, depth=0):
    kinds = [lambda: message(w), lambda: [message(w), 3, None], *[lambda: messages(w, depth + 1)] * (depth < 2)]
    return {key: w.pick(kinds)() for key in w.random.sample([*SWAPS], 3)}


def in_json(w):
    return json.dumps(messages(w), ensure_ascii=w.pick([True, False]), indent=w.pick([None, 2]))


def in_yaml(w):
    style = {"default_style": w.pick([None, '"', "'", "|", ">"]), "default_flow_style": w.pick([False, None])}
    return f"# {w.word()}\n" + yaml.safe_dump(messages(w), allow_unicode=True, width=w.pick([40, 900]), **style)


def in_po(w):
    file = polib.POFile(wrapwidth=w.pick([30, 78]))
    file.metadata = {"Language-Team": w.word()}
    for _ in range(3):
        forms = [{"msgstr": message(w)}, {"msgid_plural": w.word(), "msgstr_plural": {0: message(w), 1: message(w)}}]
        file.append(polib.POEntry(msgid=f"{w.word()} {w.key()}", msgctxt=w.word(), comment=w.word(), **w.pick(forms)))
    return str(file)


def plain(w):
    text = w.text
    return w.some([
        lambda: f"{text()}. {text()}\n{text()}.", lambda: f"* {text()}\n* {text()} `{w.word()}`",
        lambda: f"> {text()} {w.word()}@example.org", lambda: f"Dear all,\n\n    Well {text()}.",
        lambda: f"{text()} {{{w.word()}}} and /usr/{w.word()}/x", lambda: f"```\n{w.word()}\n```",
    ], "\n\n")  # fmt: skip


def as_markdown(source):
    return MarkdownIt("commonmark").enable("table").render(source)


def as_doctree(source):
    """A heading's own names are made from its text, and a message holds a line's number."""
    tree = publish_doctree(source, settings_overrides={"report_level": 5, "syntax_highlight": "none"})
    assert not [one for one in tree.findall(nodes.system_message) if one["level"] > 1], source
    for column in tree.findall(nodes.colspec):
        del column["colwidth"]
    return tree.pformat()


def as_entries(source):
    return [(e.msgid, e.msgctxt, e.comment, e.msgstr, e.msgstr_plural) for e in polib.pofile(source)]


FORMATS = {
    "a.md": (markdown, as_markdown),
    "a.mdx": (mdx, str),
    "a.html": (html, str),
    "a.rst": (rst, as_doctree),
    "a.json": (in_json, str),
    "a.yaml": (in_yaml, yaml.safe_load),
    "a.po": (in_po, as_entries),
    "a.txt": (plain, str),
}


@pytest.mark.parametrize("name", FORMATS)
def test_all_prose_changes_and_nothing_else(name):
    write, read = FORMATS[name]
    for seed in range(60):
        source, expected = (write(Writer(seed, is_fixed)) for is_fixed in (False, True))
        new = fixed(name, source, SWAPS)
        assert read(new) == read(expected), f"seed {seed}:\n{source}"
        if seed % 4 == 0:
            assert fixed(name, source.replace("\n", "\r\n"), SWAPS) == new.replace("\n", "\r\n"), seed
