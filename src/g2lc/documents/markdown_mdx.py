"""Puts MDX into terms that CommonMark's parser knows, by taking its JavaScript out."""

import re
from collections.abc import Iterator

from g2lc.documents.excerpt import Excerpt, Replacement
from g2lc.documents.html import RENAMED
from g2lc.errors import ParseError
from g2lc.text.stand_ins import stand_in

# The named groups start JavaScript. The other branches pass over what only looks like it.
_IN_MARKDOWN = re.compile(
    r"""
    ^[ \t>]*+(?:[-*+][ ]+|\d+[.)][ ]+)?(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+).*
        (?:\n.*)*?(?:\n[ \t>]*+(?P=fence)[`~]*[ \t]*$|\Z)  # fenced code
    | (?<!`)(?P<ticks>`++)(?:(?!\n\n)[\s\S]){1,2000}?(?<!`)(?P=ticks)(?!`)  # a code span
    | \\.
    | <!--[\s\S]*?(?:-->|\Z)
    | \$\$[\s\S]{1,5000}?\$\$
    | \{\#[\w-]+\}  # a heading's id
    | (?P<module>(?:\A\n*|(?<=\n\n))(?:import|export)\s)
    | (?P<tag></?(?:[A-Za-z][\w.:-]*+(?=[\s/>])(?<!:)|(?=>)))
    | (?P<expression>\{)
    """,
    re.MULTILINE | re.VERBOSE,
)
_IN_SCRIPT = re.compile(
    r"""/\*[\s\S]*?\*/|"(?:[^"\\\n]|\\.)*+"|(?<!\w)'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\[\s\S])*+`|[{}()\[\]>]|\n\n|\Z"""
)
_CLOSERS = {"tag": ">", "expression": "}"}
_COMMENT = re.compile(r"\{\s*/\*(?P<text>[\s\S]*)\*/\s*\}")
_LANGUAGE_ATTRIBUTE = re.compile(r"""\s((?:lang|translate)=(?:"[\w-]*"|'[\w-]*'))""")
_CODE_COMPONENTS = frozenset(["codeblock", "codesnippet", "syntaxhighlighter", "mermaid", "blockmath", "terminal"])
_ONLY_TAGS = re.compile(rf"(?:[ \t]*+</?{RENAMED}[^<>\n]*+>)++[ \t]*$")
_LONGEST_SCRIPT = 20_000
_MOST_UNCLOSED = 100


def without_scripts(body: Excerpt) -> Excerpt:
    """Return MDX as Markdown: with no imports or indents, with bare tags, and with a stand-in for each expression."""
    flush = body.replaced(_scripts(body.text)).sub(r"(?m)^[ \t]+", "")
    parts = []
    for line in flush.lines():
        parts.append(line)
        if _ONLY_TAGS.match(line.text):  # a blank line ends the block of HTML that a tag starts
            parts.append(line[-1:])
    return Excerpt.joined(parts)


def _scripts(text: str) -> Iterator[Replacement]:
    """Yield a replacement for each import, export, tag and expression."""
    offset = 0
    unclosed = []
    while opener := _IN_MARKDOWN.search(text, offset):
        offset = opener.end()
        kind = opener.lastgroup
        if kind not in ("module", "tag", "expression"):
            continue
        stop = _script_end(text, opener, kind)
        if stop is None:
            unclosed.append(opener.start())
            if len(unclosed) > _MOST_UNCLOSED:
                first = text[unclosed[0] : unclosed[0] + 30]
                raise ParseError(f"many braces or tags are not closed, from {first!r} on")
            continue
        written = text[opener.start() : stop]
        if kind == "module":
            shown = "\n"
        elif kind == "tag":
            shown = _bare_tag(opener[0], written)
        else:
            shown = _bare_expression(written)
        yield opener.start(), stop, shown
        offset = stop


def _bare_tag(opener: str, written: str) -> str:
    """Return a tag of HTML for a tag of JSX. Of its attributes, only those that declare a language are kept."""
    name = re.sub(r"[^A-Za-z\d]", "", opener)
    if name.lower() in _CODE_COMPONENTS:
        name = "pre"
    if written.startswith("</"):
        return f"</{RENAMED}{name}>"
    if name and written.endswith("/>"):
        return f"<{RENAMED}{name}/>"
    attributes = "".join(f" {attribute}" for attribute in _LANGUAGE_ATTRIBUTE.findall(written))
    return f"<{RENAMED}{name}{attributes}>"


def _bare_expression(written: str) -> str:
    """Return a comment of HTML for an expression that is a comment, and a stand-in for any other."""
    comment = _COMMENT.fullmatch(written)
    if comment is None:
        return stand_in("atom")
    words = comment["text"].replace(">", " ").split()
    return f"<!-- {' '.join(words)} -->"


def _script_end(text: str, opener: re.Match[str], kind: str) -> int | None:
    """Return where the JavaScript that an opener starts ends, by its brackets. None if it does not."""
    depth = 1 if kind == "expression" else 0
    limit = len(text) if kind == "module" else opener.start() + _LONGEST_SCRIPT
    for match in _IN_SCRIPT.finditer(text, opener.end(), limit):
        token = match[0]
        if token in ("{", "(", "["):
            depth += 1
        elif token in ("}", ")", "]"):
            depth -= 1
        if kind == "module":
            if not token or (depth <= 0 and token == "\n\n"):
                return match.start()
        elif depth <= 0 and token == _CLOSERS[kind]:
            return match.end()
    return None
