"""What Sphinx's directives and roles mean. reStructuredText and MyST write them differently, and share their names."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from g2lc.documents.anchors import reference_name
from g2lc.documents.document import Link

_ADMONITIONS = "attention caution danger error hint important note tip warning seealso todo"
_QUOTATIONS = "epigraph highlights pull-quote"
_TITLED = "admonition topic sidebar margin rubric table list-table centered dropdown card tab tab-item grid-item-card"
_PROSE_ARGUMENT = frozenset(f"{_ADMONITIONS} {_QUOTATIONS} {_TITLED}".split())
_VERSION_ARGUMENT = frozenset(["versionadded", "versionchanged", "versionremoved", "deprecated"])
_PROSE_BODY = re.compile(
    r"""
    (?:py|c|cpp|js|rst|std|http):[\w:]+
    | auto(?:module|class|function|method|data|attribute|exception)
    | function | (?:class|static)?method | class | data | attribute | property | exception | decorator
    | describe | object | option | envvar | confval
    | figure | figure-md | container | div | compound | only | ifconfig | hlist | rst-class | toggle
    | tabs | group-tab | tab-set | grid | grid-item | card-carousel
    """,
    re.VERBOSE,
)
CODE_FIELD = re.compile(r":(?:type|rtype|vartype|default|meta)\b")  # a field whose value is no prose
_LABEL_ROLE = re.compile(r"(?::(?:ref|numref|any):|\{(?:std:)?(?:ref|numref|any)\})`(?P<content>[^`]{1,500}+)`")
_EXPLICIT_TARGET = re.compile(r"<([^<>]+)>\s*$")


class Directive(NamedTuple):
    """Where a directive has prose.

    Attributes:
        argument: What follows its name. After a "version", the rest of the argument is prose.
        has_terms: Whether its body is a glossary. `term` roles find a term by its text, so the terms are not prose.
    """

    argument: Literal["prose", "version", "code"]
    has_terms: bool = False

    def prose_start(self, argument: str) -> int:
        """Return the offset in an argument at which its prose starts. That is its length if it has none."""
        if self.argument == "code":
            return len(argument)
        words = argument.split(maxsplit=1)
        if self.argument == "version" and words:
            return argument.index(words[0]) + len(words[0])
        return 0


def prose_directive(name: str) -> Directive | None:
    """Return the directive of a name if its body is known to be prose, or else None."""
    name = name.lower()
    if name in _PROSE_ARGUMENT:
        return Directive("prose")
    if name in _VERSION_ARGUMENT:
        return Directive("version")
    if name == "glossary":
        return Directive("code", has_terms=True)
    if _PROSE_BODY.fullmatch(name):
        return Directive("code")
    return None


def label_links(source: str) -> Iterator[Link]:
    """Yield the links of a source's `ref` roles, which under autosectionlabel name a heading by its text.

    The whole source is searched, since a role works in directives that are not read too.
    """
    for role in _LABEL_ROLE.finditer(source):
        explicit = _EXPLICIT_TARGET.search(role["content"])
        target = explicit[1] if explicit else role["content"]
        yield Link("", reference_name(target), role.start(), role[0], "label")
        document_name, colon, title = target.partition(":")
        if colon:
            yield Link(document_name.strip(), reference_name(title), role.start(), role[0], "label")
