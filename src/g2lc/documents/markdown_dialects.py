"""Puts a source in one of Markdown's dialects into terms that CommonMark's parser knows."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from g2lc.documents.excerpt import Excerpt
from g2lc.documents.languages import is_english, is_foreign_tag
from g2lc.documents.markdown_containers import Containers
from g2lc.documents.templates import Span, TemplateCode, template_code, without_templates

_FRONT_MATTER = re.compile(
    r"""
    ---[ \t]*\n (?=(?:[ \t]*(?:\#.*)?\n)*+[\w"'][^\n:]*:\s) (?:.*\n)*? (?:---|\.\.\.)[ \t]*$  # YAML
    | \+\+\+[ \t]*\n (?:.*\n)*? \+\+\+[ \t]*$  # TOML
    | \{[ \t]*\n (?=[ \t]*"[^"\n]*"[ \t]*:) (?:.*\n)*? \}[ \t]*$  # JSON
    """,
    re.MULTILINE | re.VERBOSE,
)
_LANGUAGE = re.compile(
    r"""^(?:lang|language|locale|[ \t]*+"(?:lang|language|locale)")[ \t]*+[:=][ \t]*+["']?(?P<tag>\w[^\s"',#]*)""",
    re.MULTILINE | re.IGNORECASE,
)
_CODE_SPAN = re.compile(r"(?<![`\\])(?P<ticks>``?+)(?!`)(?:(?!\n\n)[\s\S]){1,2000}?(?<!`)(?P=ticks)(?!`)")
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
    """Return a plain text without its front matter, with "\\n" for each line end, and with containers as headings."""
    _, excerpt = _split_front_matter(source)
    return excerpt.replaced(Containers(excerpt.text, has_myst_lines=False).masks)


def body_of(source: str, is_mdx: bool = False) -> Body:
    """Return the body of a document in Markdown. MDX has no templates, and none of MyST's comments or labels."""
    front_matter, excerpt = _split_front_matter(source)
    is_foreign = any(_is_other_language(field["tag"]) for field in _LANGUAGE.finditer(front_matter))
    containers = Containers(excerpt.text, has_myst_lines=not is_mdx)
    codes = [] if is_mdx else _template_code(excerpt.text, containers.code)
    templates = [excerpt.source_span(code.start, code.stop) for code in codes]
    if codes:
        excerpt = without_templates(excerpt, codes)
        containers = Containers(excerpt.text, has_myst_lines=True)
    extents = dict(excerpt.source_span(start, stop) for start, stop in containers.extents.items())
    return Body(excerpt.replaced(containers.masks), extents, containers.labels, templates, is_foreign)


def _split_front_matter(source: str) -> tuple[str, Excerpt]:
    """Return the front matter and the rest, both with "\\n" for each line end."""
    whole = Excerpt.whole(source).sub(r"\r\n?", "\n")
    front_matter = _FRONT_MATTER.match(whole.text)
    if front_matter is None:
        return "", whole
    return front_matter[0], whole[front_matter.end() :]


def _is_other_language(value: str) -> bool:
    """Return whether a value of `lang` and the like may name a human language other than English."""
    if is_english(value) or value == "null":
        return False
    if is_foreign_tag(value):
        return True
    from pygments.lexers import get_all_lexers

    # Some sites name the programming language of a page's examples there.
    return not any(value.lower() in aliases for _, aliases, _, _ in get_all_lexers(plugins=False))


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
