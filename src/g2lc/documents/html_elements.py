"""The elements of HTML that are open at a place, and whether the text inside them is English prose."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from g2lc.documents.builder import Excuse
from g2lc.documents.document import BlockKind
from g2lc.documents.languages import is_english
from g2lc.text.markup import BLOCK_TAGS

CODE_IN_LINE = frozenset("code kbd samp var tt math svg".split())
CODE_BLOCKS = frozenset("pre script style textarea xmp iframe".split())
WRAPPERS = frozenset(
    "a abbr b bdi bdo big cite del dfn em font i ins label mark q s small span strike strong sub sup time u".split()
)
VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())
HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())

# The classes of elements whose text a script or a font reads: a diagram, a formula, or the name of an icon.
_CODE_CLASS = re.compile(r"(?<![\w-])(?:mermaid|math|arithmatex|material-(?:icons|symbols)[\w-]*+)(?![\w-])")
_CODE_ELEMENT = re.compile(r"[a-z]+-icon|code-[a-z]+|[a-z]+-code")  # custom ones, such as <mat-icon>
_MAY_DECLARE = re.compile(f"lang|translate|{_CODE_CLASS.pattern}", re.IGNORECASE)
_META = re.compile(r"<meta\s[^<>]*+>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""([^\s"'<>/=]++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s>]*+))?""")
_LANGUAGE = re.compile(r"(?!und$)[^\W\d_]+(?:[-_].*)?")  # not a template's variable, and not "undetermined"
_NO_TRANSLATE = re.compile(r"(?<![\w-])notranslate(?![\w-])")


class Content(NamedTuple):
    """What is known of the text in an element. An inner element may set the last two anew."""

    is_code: bool = False
    is_ignored: bool = False
    is_foreign: bool = False
    is_untranslated: bool = False

    @property
    def is_prose(self) -> bool:
        return not any(self)

    def inside(self, name: str, tag: str) -> "Content":
        """Return what is known of the text in an inner element, given its name and its start tag."""
        if name in CODE_IN_LINE or name in CODE_BLOCKS or _CODE_ELEMENT.fullmatch(name):
            return self._replace(is_code=True)
        if name != "option" and not _MAY_DECLARE.search(tag):
            return self
        attributes = _attributes(tag)
        content = self
        is_form_value = name == "option" and not any(key.endswith(("value", "value]")) for key in attributes)
        if is_form_value or _CODE_CLASS.search(attributes.get("class", "")):
            content = content._replace(is_ignored=True)
        language = attributes.get("xml:lang") or attributes.get("lang", "")
        if _LANGUAGE.fullmatch(language):
            content = content._replace(is_foreign=not is_english(language))
        translate = attributes.get("translate")
        if translate == "no" or _NO_TRANSLATE.search(attributes.get("class", "")):
            content = content._replace(is_untranslated=True)
        elif translate in ("yes", ""):
            content = content._replace(is_untranslated=False)
        return content


def page_language(page: str) -> str | None:
    """Return the language that a page's `meta` element declares, or None."""
    for meta in _META.finditer(page):
        attributes = _attributes(meta[0])
        language = attributes.get("content", "")
        if attributes.get("http-equiv") == "content-language" and _LANGUAGE.fullmatch(language):
            return language
    return None


def _attributes(tag: str) -> dict[str, str]:
    """Return the attributes of a start tag, in lower case. Of two with one name, the first counts."""
    attributes: dict[str, str] = {}
    for name, value in _ATTRIBUTE.findall(tag.lower())[1:]:
        attributes.setdefault(name, value.strip("\"' "))
    return attributes


@dataclass(slots=True)
class Element:
    """An open element.

    Attributes:
        is_inline: Whether it lies within a sentence.
        outer_kind: The kind of block round it.
        excuse: The terms that a comment before it allows.
        block_depth: The depth of the nearest element, itself included, that is not inline, or -1.
    """

    name: str
    content: Content
    is_inline: bool
    outer_kind: BlockKind
    excuse: Excuse | None = None
    block_depth: int = -1


class _ImpliedEnd(NamedTuple):
    """A start tag ends the nearest open element that it `ends`, unless one of the `boundaries` is nearer."""

    ends: tuple[str, ...]
    boundaries: tuple[str, ...]


_TABLE = ("table", "template")
_CELL = ("td", "th", "button", "object", *_TABLE)
_ENDS_PARAGRAPH = (BLOCK_TAGS - {"br", "title"}) | frozenset(
    "address article aside details fieldset figure footer form header main menu nav pre".split()
)
_PARAGRAPH_END = _ImpliedEnd(("p",), _CELL)
_IMPLIED_ENDS = {
    "a": _ImpliedEnd(("a",), ("div", "li", "p", *_CELL)),
    "body": _ImpliedEnd(("head",), ()),
    "li": _ImpliedEnd(("li",), ("ul", "ol", "menu", *_CELL)),
    "option": _ImpliedEnd(("option",), ("select", "datalist")),
    "optgroup": _ImpliedEnd(("optgroup",), ("select",)),
    "tr": _ImpliedEnd(("tr",), _TABLE),
    **dict.fromkeys(("dt", "dd"), _ImpliedEnd(("dt", "dd"), ("dl", *_CELL))),
    **dict.fromkeys(("rt", "rp"), _ImpliedEnd(("rt", "rp"), ("ruby",))),
    **dict.fromkeys(("td", "th"), _ImpliedEnd(("td", "th"), _TABLE)),
    **dict.fromkeys(("tbody", "tfoot"), _ImpliedEnd(("thead", "tbody"), _TABLE)),
}


class OpenElements:
    """A stack of elements, which knows the end tags that HTML lets an author leave out. Depths count from 0."""

    def __init__(self, is_foreign: bool = False) -> None:
        self._outermost = Content(is_foreign=is_foreign)
        self._elements: list[Element] = []
        self._depths: dict[str, list[int]] = defaultdict(list)  # by name, so that no search walks the stack

    def __len__(self) -> int:
        return len(self._elements)

    @property
    def innermost(self) -> Element:
        return self._elements[-1]

    @property
    def content(self) -> Content:
        """What is known of the text at this place."""
        return self._elements[-1].content if self._elements else self._outermost

    def push(self, element: Element) -> None:
        depth = len(self._elements)
        if not element.is_inline:
            element.block_depth = depth
        elif self._elements:
            element.block_depth = self.innermost.block_depth
        self._depths[element.name].append(depth)
        self._elements.append(element)

    def pop(self) -> Element:
        element = self._elements.pop()
        self._depths[element.name].pop()
        return element

    def depth_after_implied_ends(self, name: str) -> int:
        """Return how many elements stay open before a start tag of this name."""
        depth = len(self._elements)
        if name in _ENDS_PARAGRAPH:
            depth = self._depth_after(_PARAGRAPH_END)
        if name in _IMPLIED_ENDS:
            depth = min(depth, self._depth_after(_IMPLIED_ENDS[name]))
        return depth

    def _depth_after(self, rule: _ImpliedEnd) -> int:
        depth = self._nearest(rule.ends)
        if depth >= 0 and depth > self._nearest(rule.boundaries):
            return depth
        return len(self._elements)

    def depth_closed_by(self, name: str) -> int | None:
        """Return the depth of the element that an end tag closes, or None. An inline one cannot close a block."""
        depth = self._nearest(HEADINGS if name in HEADINGS else (name,))
        if depth < 0:
            return None
        if self._elements[depth].is_inline and self.innermost.block_depth > depth:
            return None
        return depth

    def _nearest(self, names: Iterable[str]) -> int:
        """Return the depth of the innermost element with one of these names, or -1."""
        return max((self._depths[name][-1] for name in names if self._depths.get(name)), default=-1)
