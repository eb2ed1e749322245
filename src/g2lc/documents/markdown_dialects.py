"""Puts a source in one of Markdown's dialects into terms that CommonMark's parser knows."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from g2lc.documents.excerpt import Excerpt
from g2lc.documents.front_matter import split_front_matter
from g2lc.documents.markdown_containers import Containers
from g2lc.documents.templates import Span, TemplateCode, template_code, without_templates
from g2lc.text.stand_ins import BREAK, stand_in

_CODE_SPAN = re.compile(r"(?<![`\\])(?P<ticks>``?+)(?!`)(?:(?!\n\n)[\s\S]){1,2000}?(?<!`)(?P=ticks)(?!`)")
# LaTeX's maths in a line. Converters escape plain brackets in the same way, so it must hold a sign of maths.
_MATHS = re.compile(r"\\\((?=(?:[^\n\\]|\\[^)\n]){0,200}?(?:[=^+{]|\\[A-Za-z]))[^\n`]{1,200}?\\\)")
_MAY_BE_TEMPLATE = re.compile(r"\{[{%#]|<[%?]")


class Body(NamedTuple):
    """A document as CommonMark.

    Attributes:
        excerpt: The text for the parser.
        extents: Where each fenced container ends in the source, by its start.
        labels: The labels that are written out on lines of their own.
        templates: The template code, with its places in the source.
        is_foreign: Whether the front matter declares a language other than English.
    """

    excerpt: Excerpt
    extents: dict[int, int]
    labels: list[str]
    templates: list[Span]
    is_foreign: bool


def as_commonmark(source: str) -> Excerpt:
    """Return a plain text without its front matter and its blocks of template code, and with containers as headings."""
    _, excerpt = split_front_matter(source)
    containers = Containers(excerpt.text, has_myst_lines=False)
    blocks = [code for code in _template_code(excerpt.text, containers.code) if code.kind == "block"]
    if blocks:
        excerpt = excerpt.replaced((block.start, block.stop, BREAK) for block in blocks)
        containers = Containers(excerpt.text, has_myst_lines=False)
    return excerpt.replaced(containers.masks)


def body_of(source: str, is_mdx: bool = False) -> Body:
    """Return the body of a document in Markdown. MDX has no templates, and none of MyST's comments or labels."""
    front_matter, excerpt = split_front_matter(source, has_bare_fields=True)
    containers = Containers(excerpt.text, has_myst_lines=not is_mdx)
    codes = [] if is_mdx else _template_code(excerpt.text, containers.code)
    templates = [excerpt.source_span(code.start, code.stop) for code in codes]
    if codes:
        excerpt = without_templates(excerpt, codes)
        containers = Containers(excerpt.text, has_myst_lines=True)
    extents = dict(excerpt.source_span(start, stop) for start, stop in containers.extents.items())
    excerpt = excerpt.replaced(containers.masks).sub(_MATHS, stand_in("atom"))
    return Body(excerpt, extents, containers.labels, templates, front_matter.is_foreign)


def _template_code(text: str, fenced: Sequence[Span]) -> list[TemplateCode]:
    """Return a text's template code. A tag that is shown as code, as in a manual of templates, does not count."""
    if not _MAY_BE_TEMPLATE.search(text):
        return []
    return template_code(text, list(_code(text, fenced)))


def _code(text: str, fenced: Sequence[Span]) -> Iterator[Span]:
    """Yield the fenced code, and the code spans between, in order."""
    done = 0
    for start, stop in [*fenced, (len(text), len(text))]:
        for span in _CODE_SPAN.finditer(text, done, start):
            yield span.span()
        yield start, stop
        done = stop
