"""The blocks that Markdown's dialects add, put into terms that CommonMark's parser knows.

They are MyST's directives, labels and comments, the fenced containers of Docusaurus, VitePress, Pandoc and PyMdown,
and MkDocs' admonitions. A line that opens or closes one is read as a heading with `NO_HEADING` before its title.
"""

import re
from dataclasses import dataclass
from typing import Literal

from g2lc.documents.excerpt import Replacement
from g2lc.documents.languages import is_english
from g2lc.documents.sphinx import CODE_FIELD, Directive, prose_directive
from g2lc.documents.switches import switch_in
from g2lc.documents.templates import PROSE_TAGS, Span
from g2lc.text.stand_ins import BREAK

NO_HEADING = f"###### {BREAK}"
NO_ITEM = f"+   {NO_HEADING}"  # for a block that holds what is indented under it, as an item of a list does
_TERM = f"+ {NO_HEADING}"  # of a glossary, whose definitions may be indented by only two spaces

_MORE_PROSE_CONTAINERS = """
    abstract bug caption code-group define example failure question secondary seealso spoiler summary todo v-pre
"""
_PROSE_CONTAINERS = PROSE_TAGS | frozenset(_MORE_PROSE_CONTAINERS.split())

_LINE = re.compile(r"^(?P<margin>(?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t])*+)(?P<content>.+)", re.MULTILINE)
_FENCE = re.compile(r"(?P<fence>`{3,}+(?!.*`)|~{3,}+|:{3,}+|/{3,}+(?!\S))[ \t]*+(?P<info>.*)")
_DIRECTIVE = re.compile(r"\{(?P<name>[A-Za-z][\w:+.-]*+)\}")
_CONTAINER = re.compile(
    r"(?P<name>[A-Za-z][\w.-]*+)(?:\[(?P<label>.*)\]|[ \t]++(?:\|[ \t]*+)?(?P<title>[^{}=\n]*+)(?![}=]))?"
)
_LANGUAGE = re.compile(r"""\blang=["']?([\w-]+)""")
_ADMONITION = re.compile(
    r"""(?:(?:!!!|\?\?\?\+?) ?[\w-]+(?: [\w-]+)*|===[!+]{0,2}(?= "))(?: +"(?P<title>.*)")?[ \t]*$""", re.MULTILINE
)
_SNIPPET = re.compile(r"-+8<-")
# The list of files between two marks of a snippet, kramdown's blocks that it does not read, and LaTeX's display.
_BLOCK_WITHOUT_PROSE = re.compile(
    r"""
    -+8<-+[ \t]*\n (?:.*\n){1,200}? [ \t>]*+-+8<-+[ \t]*$
    | \{::(?:comment|nomarkdown)\b[^{}\n]*+(?<!/)\} [\s\S]{0,5000}? \{:/\w*+\}
    | \\\[[ \t]*\n (?:.*\n){1,200}? [ \t>]*+\\\][ \t]*$
    """,
    re.MULTILINE | re.VERBOSE,
)
# The type of a callout, as in "> [!example] A title", and a directive of Microsoft Learn, as in "[!INCLUDE [a](b)]".
_CALLOUT = re.compile(r"\[!(?:[\w-]++\](?![(\[:])[+-]?|(?:INCLUDE|include|div|code-\w++)\b.*\][ \t]*$)", re.MULTILINE)
_YAML_OPTIONS = re.compile(r"\n[ \t>]*+---+[ \t]*+\n(?:.*\n){0,200}?[ \t>]*+---+[ \t]*$", re.MULTILINE)
_OPTION = re.compile(r":[\w-]++:(?!\S)")
_FIELD_NAME = re.compile(r":[\w-]++ [^:`\n]++:(?!\S)")  # as in ":param host:"
_LABEL = re.compile(r"\((?P<label>[^()\n]+)\)=[ \t]*$", re.MULTILINE)
_ATTRIBUTES = re.compile(r"\{(?=[#.:])[^{}\n]*+\}[ \t]*$", re.MULTILINE)
_ID = re.compile(r"[{\s:]#([\w-]+)")
_MATHS = re.compile(r"\$\$[ \t]*$|\\begin\{(?P<environment>[A-Za-z]+\*?)\}", re.MULTILINE)
_LONGEST_MATHS = 5_000
_SEARCHED_CONTAINERS = 64  # among which a closing fence looks for its own

_Content = Literal["prose", "directive", "glossary", "unknown"]


@dataclass
class _Container:
    """A fenced block that is not yet closed."""

    fence: str
    start: int
    column: int
    content: _Content
    masks_before: int  # how many masks there were when it was opened


def _column(line: re.Match[str]) -> int:
    """Return the column at which a line's content starts, after the marks of quotations and lists."""
    return len(line["margin"].expandtabs(4))


def _indent(line: re.Match[str]) -> int:
    """Return the column at which a line's content starts, or the mark of its list."""
    margin = line["margin"].expandtabs(4)
    return len(margin) - len(margin.lstrip(" >"))


def _is_list_item(line: re.Match[str]) -> bool:
    return bool(line["margin"].strip(" \t>"))


class Containers:
    """Reads a text line by line.

    Attributes:
        masks: What to put in place of the dialects' markup, in order.
        code: The fenced code and the maths.
        extents: Where each container ends, by its start.
        labels: The labels that are written out.
    """

    def __init__(self, text: str, has_myst_lines: bool) -> None:
        """If not `has_myst_lines`, lines such as "% of all" and "(a)=" are text."""
        self.masks: list[Replacement] = []
        self.code: list[Span] = []
        self.extents: dict[int, int] = {}
        self.labels: list[str] = []
        self._text = text
        self._has_myst_lines = has_myst_lines
        self._open: list[_Container] = []
        offset = 0
        while line := _LINE.search(text, offset):
            offset = self._read_line(line)

    def _read_line(self, line: re.Match[str]) -> int:
        """Read a line, with the lines that belong to it, and return where they end."""
        start = line.start("content")
        content = self._open[-1].content if self._open else "prose"
        if line["content"][0].isalpha() and content != "glossary":  # as most lines are
            return line.end()
        if fence := _FENCE.match(self._text, start):
            return self._read_fence(line, fence)
        if admonition := _ADMONITION.match(self._text, start):
            self._mask_all_but(line, admonition.span("title"), NO_ITEM)
            return line.end()
        if block := _BLOCK_WITHOUT_PROSE.match(self._text, start):
            return self._mask(start, block.end(), BREAK)
        if callout := _CALLOUT.match(self._text, start):
            self._mask(start, callout.end(), BREAK)
            return line.end()
        if _SNIPPET.match(self._text, start):
            return self._mask(start, line.end(), NO_HEADING)
        if content in ("directive", "glossary") and _OPTION.match(self._text, start):
            return self._mask(start, self._indented_end(line), BREAK)
        if self._has_myst_lines and (stop := self._read_myst_line(line)):
            return stop
        if content == "glossary" and _column(line) <= self._open[-1].column and not line["content"].startswith(": "):
            return self._mask(start, line.end(), _TERM)
        return line.end()

    def _read_myst_line(self, line: re.Match[str]) -> int | None:
        """Read a label, attributes, a field, a comment or maths, and return the end. None for any other line."""
        start = line.start("content")
        if label := _LABEL.match(self._text, start):
            self.labels.append(label["label"])
            return self._mask(start, line.end(), BREAK)
        if _ATTRIBUTES.match(self._text, start):
            self.labels.extend(_ID.findall(line["content"]))
            return self._mask(start, line.end(), BREAK)
        if CODE_FIELD.match(self._text, start):
            return self._mask(start, line.end(), BREAK)
        if field_name := _FIELD_NAME.match(self._text, start):
            self._mask(start, field_name.end(), BREAK)
            return line.end()
        if line["content"].startswith(("%", "+++")) and not _is_list_item(line):
            switch = switch_in(line["content"])
            return self._mask(start, line.end(), switch.as_html() if switch else BREAK)
        if maths := _MATHS.match(self._text, start):
            return self._read_maths(line, maths["environment"])
        return None

    def _read_maths(self, line: re.Match[str], environment: str | None) -> int | None:
        """Read a block of maths, which may hold blank lines. A "$$" right under a text may be the end of one."""
        start = line.start("content")
        previous_start = self._text.rfind("\n", 0, max(0, line.start() - 1)) + 1
        if environment is None and self._text[previous_start : line.start()].strip(" \t>\n"):
            return None
        closer = rf"\end{{{environment}}}" if environment else "$$"
        closer_start = self._text.find(closer, start + len("$$"), start + _LONGEST_MATHS)
        if closer_start < 0:
            return None
        stop = self._text.find("\n", closer_start)
        if stop < 0:
            stop = len(self._text)
        self.code.append((start, stop))
        return self._mask(start, stop, BREAK)

    def _read_fence(self, line: re.Match[str], opener: re.Match[str]) -> int:
        """Read a line that closes a container, or opens one or a block of code. Return where what was read ends."""
        fence = opener["fence"]
        if not opener["info"] and (container := self._pop(fence)):
            return self._close(container, line)
        name = _DIRECTIVE.match(self._text, opener.start("info"))
        directive = prose_directive(name["name"]) if name else None
        if name and directive:
            return self._open_directive(line, fence, directive, name.end())
        if fence[0] in "`~":
            return self._pass_code(line, fence)
        if name:
            return self._mask(opener.start(), self._pass_code(line, fence), NO_HEADING)
        return self._open_container(line, opener)

    def _pass_code(self, line: re.Match[str], fence: str) -> int:
        """Return where a fenced block of code ends: at its closing fence, or with the quotation or item round it."""
        quotations = line["margin"].count(">")
        column = _column(line)
        stop = line.end()
        for later in _LINE.finditer(self._text, line.end()):
            margin = later["margin"]
            if margin.count(">") < quotations or (column >= 4 and _column(later) <= column - 4):
                break
            stop = later.end()
            content = later["content"].rstrip()
            is_fence = content.startswith(fence) and not content.strip(fence[0])
            if is_fence and margin.count(">") == quotations and _column(later) < column + 4:
                self.code.append((line.start(), stop))
                break
        return stop

    def _open_directive(self, line: re.Match[str], fence: str, directive: Directive, argument_start: int) -> int:
        """Open a MyST directive that holds prose."""
        self._push(line, fence, "glossary" if directive.has_terms else "directive")
        title_start = argument_start + directive.prose_start(self._text[argument_start : line.end()])
        self._mask_all_but(line, (title_start, line.end()), NO_HEADING)
        options = _YAML_OPTIONS.match(self._text, line.end())
        if options:
            return self._mask(options.start(), options.end(), "")
        return line.end()

    def _open_container(self, line: re.Match[str], opener: re.Match[str]) -> int:
        """Open a container such as ":::note". One of an unknown name is left whole once its end is found."""
        fence = opener["fence"]
        info = opener["info"].rstrip()
        head = _CONTAINER.match(self._text, opener.start("info"))
        if head and head["name"].lower() in _PROSE_CONTAINERS:
            self._push(line, fence, "prose")
            self._mask_all_but(line, head.span("label" if head["label"] else "title"), NO_HEADING)
            return line.end()
        if info.startswith("{"):  # a division of Pandoc, which has attributes in place of a name
            language = _LANGUAGE.search(info)
            self._push(line, fence, "unknown" if language and not is_english(language[1]) else "prose")
            return self._mask(opener.start(), line.end(), NO_HEADING)
        # mkdocstrings names a module, with options under it and no closing fence.
        if head and "." not in head["name"] and not info.endswith(fence[:3]):
            self._push(line, fence, "unknown")
        return self._mask(opener.start(), self._indented_end(line) if head else line.end(), NO_HEADING)

    def _push(self, line: re.Match[str], fence: str, content: _Content) -> None:
        self._open.append(_Container(fence, line.start("content"), _column(line), content, len(self.masks)))

    def _pop(self, fence: str) -> _Container | None:
        """Remove and return the innermost container that a fence can close. Those inside it were never closed."""
        for depth, container in enumerate(reversed(self._open[-_SEARCHED_CONTAINERS:]), start=1):
            if fence.startswith(container.fence):
                del self._open[-depth:]
                return container
        return None

    def _close(self, container: _Container, line: re.Match[str]) -> int:
        """Close a container at the line of its closing fence."""
        self.extents[container.start] = line.end()
        if container.content == "unknown":
            del self.masks[container.masks_before :]
            return self._mask(container.start, line.end(), NO_HEADING)
        return self._mask(line.start("content"), line.end(), NO_HEADING)

    def _indented_end(self, line: re.Match[str]) -> int:
        """Return the end of the lines right under a line that are indented further."""
        stop = line.end()
        while (later := _LINE.match(self._text, stop + 1)) and _indent(later) > _column(line):
            stop = later.end()
        return stop

    def _mask(self, start: int, stop: int, shown: str) -> int:
        """Have a stretch read as another text, and return its end."""
        self.masks.append((start, stop, shown))
        return stop

    def _mask_all_but(self, line: re.Match[str], title: Span, marker: str) -> None:
        """Mask a line but for its title. A line with no title has the span of a group that did not match."""
        title_start, title_stop = title
        if title_start < 0:
            self._mask(line.start("content"), line.end(), marker)
        else:
            self._mask(line.start("content"), title_start, f"{marker} ")
            self._mask(title_stop, line.end(), "")
