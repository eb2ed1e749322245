"""What CommonMark's parser does not know, put into terms that it does: front matter, admonitions and MDX."""

import re
from collections.abc import Iterator

from g2lc.documents.excerpt import Excerpt
from g2lc.documents.html import RENAMED
from g2lc.errors import ParseError
from g2lc.text.stand_ins import stand_in

_FRONT_MATTER = re.compile(
    r"(?:---[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*+[\w\"'][^\n:]*:\s)|(?P<toml>\+\+\+)[ \t]*\n)"
    r"(?:.*\n)*?(?(toml)\+\+\+|(?:---|\.\.\.))[ \t]*$",
    re.MULTILINE,
)
# MkDocs' admonitions and tabs hold what is indented under them, as an item of a list does.
_ADMONITION = re.compile(
    r"""^(?P<margin>[ \t>]*+)(?:(?:!!!|\?\?\?\+?) ?[\w-]+(?: [\w-]+)*|===[!+]{0,2}(?= "))"""
    r"""(?: +"(?P<title>.*)")?[ \t]*$""",
    re.MULTILINE,
)
# The fences of Docusaurus's, VitePress's and PyMdown's containers, and lines that name a module or a snippet.
_CONTAINER = re.compile(
    r"^(?P<margin>[ \t>]*+)(?::{3,}(?:[a-z]+[ \[](?P<title>[^{}\n]*?)\]?|.*)|/{3,}(?: .*)?|-+8<-+.*)$", re.MULTILINE
)
NO_HEADING = "###### " + stand_in("atom")  # makes a block of an admonition's title
_IN_MDX = re.compile(
    r"^[ \t>]*+(?:[-*+] +|\d+[.)] +)?(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+).*"
    r"(?:\n.*)*?(?:\n[ \t>]*+(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|(?<!`)(?P<ticks>`++)(?:(?!\n\n)[\s\S]){1,2000}?(?<!`)(?P=ticks)(?!`)|\\.|<!--[\s\S]*?(?:-->|\Z)"
    r"|\$\$[\s\S]{1,5000}?\$\$|\{#[\w-]+\}"
    r"|(?P<module>(?:\A\n*|(?<=\n\n))(?:import|export)\s)|(?P<tag></?(?:[A-Za-z][\w.:-]*+(?=[\s/>])(?<!:)|(?=>)))"
    r"|(?P<expression>\{)",
    re.MULTILINE,
)
_IN_SCRIPT = re.compile(
    r"""/\*[\s\S]*?\*/|"(?:[^"\\\n]|\\.)*+"|(?<!\w)'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\[\s\S])*+`|[{}()\[\]>]|\n\n|\Z"""
)
_LONGEST_SCRIPT, _MOST_UNCLOSED = 20_000, 100


def as_commonmark(source: str) -> Excerpt:
    """The source without its front matter, with "\\n" for each line end, and with admonitions as items of a list."""
    body = Excerpt.whole(source).sub(r"\r\n?", "\n")
    if front := _FRONT_MATTER.match(body.text):
        body = body[front.end() :]
    return _with_titles(_with_titles(body, _ADMONITION, "+   "), _CONTAINER, "")


def _with_titles(body: Excerpt, pattern: re.Pattern[str], marker: str) -> Excerpt:
    parts, done = [], 0
    for match in pattern.finditer(body.text):
        start, stop = match.span("title") if match["title"] else (match.end(), match.end())
        parts += [body[done : match.end("margin")], body[match.end("margin") : start].read_as(f"{marker}{NO_HEADING} ")]
        parts.append(body[start:stop])
        done = match.end()
    return Excerpt.joined([*parts, body[done:]])


def without_scripts(body: Excerpt) -> Excerpt:
    """MDX as Markdown: with no imports, with bare tags, with a stand-in for each expression, and with no indents."""
    parts, done = [], 0
    for start, stop, shown in _scripts(body.text):
        parts += [body[done:start], body[start:stop].read_as(shown)]
        done = stop
    alone = rf"(?m)^(?:[ \t]*+</?{RENAMED}[\w-]*/?>)++[ \t]*$"
    flush = Excerpt.joined([*parts, body[done:]]).sub(r"(?m)^[ \t]+", "")
    # A blank line after a tag ends the block of HTML that it starts.
    pieces = [(line, line[-1:]) if re.match(alone, line.text) else (line,) for line in flush.lines()]
    return Excerpt.joined(piece for own in pieces for piece in own)


def _scripts(text: str) -> Iterator[tuple[int, int, str]]:
    at, unclosed = 0, list[int]()
    while match := _IN_MDX.search(text, at):
        at, kind = match.end(), match.lastgroup
        if kind not in ("module", "tag", "expression"):
            continue
        if (stop := _script_end(text, match.start(), at, kind)) is None:
            unclosed.append(match.start())
            if len(unclosed) > _MOST_UNCLOSED:
                raise ParseError(f"many braces or tags are not closed, from {text[unclosed[0] :][:30]!r} on")
            continue
        at, written = stop, text[match.start() : stop]
        if kind == "tag":
            name = re.sub(r"[^A-Za-z\d]", "", match[0])
            shown = f"<{'/' * written.startswith('</')}{RENAMED}{name}{'/' * (written.endswith('/>') and bool(name))}>"
        elif comment := re.fullmatch(r"\{\s*/\*([\s\S]*)\*/\s*\}", written):
            shown = f"<!-- {' '.join(comment[1].replace('>', ' ').split())} -->"
        else:
            shown = "\n" if kind == "module" else stand_in("atom")
        yield match.start(), stop, shown


def _script_end(text: str, start: int, at: int, kind: str) -> int | None:
    """Where JavaScript that has begun ends, by its brackets. None if it does not."""
    depth = int(kind == "expression")
    for token in _IN_SCRIPT.finditer(text, at, len(text) if kind == "module" else start + _LONGEST_SCRIPT):
        depth += (token[0] in ("{", "(", "[")) - (token[0] in ("}", ")", "]"))
        if kind == "module" and (not token[0] or (depth <= 0 and token[0] == "\n\n")):
            return token.start()
        if depth <= 0 and token[0] == {"tag": ">", "expression": "}"}.get(kind):
            return token.end()
    return None
