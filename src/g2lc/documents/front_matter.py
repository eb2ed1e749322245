"""The front matter that a site generator reads from the top of a page, in Markdown or in HTML."""

import re
from typing import NamedTuple

from g2lc.documents.excerpt import Excerpt
from g2lc.documents.languages import is_english, is_foreign_tag

_FRONT_MATTER = re.compile(
    r"""
    \s*+(?:
        ---[ \t]*\n (?=(?:[ \t]*(?:\#.*)?\n)*+[\w"'][^\n:]*:\s) (?:.*\n)*? (?:---|\.\.\.)[ \t]*$  # YAML
        | ---[a-z]+[ \t]*\n (?:.*\n)*? ---[ \t]*$  # another language, as in "---js"
        | \+\+\+[ \t]*\n (?:.*\n)*? \+\+\+[ \t]*$  # TOML
        | \{[ \t]*\n (?=[ \t]*"[^"\n]*"[ \t]*:) (?:.*\n)*? \}[ \t]*$  # JSON
    )
    """,
    re.MULTILINE | re.VERBOSE,
)
# Pelican and MultiMarkdown have no fences. Their first block is a title and other fields.
_BARE_FIELDS = re.compile(r"[Tt]itle:.*(?:\n[\w-]+:.*)++(?=\n[ \t]*\n)")
_LANGUAGE = re.compile(
    r"""^(?:lang|language|locale|[ \t]*+"(?:lang|language|locale)")[ \t]*+[:=][ \t]*+["']?(?P<tag>\w[^\s"',#]*)""",
    re.MULTILINE | re.IGNORECASE,
)


class FrontMatter(NamedTuple):
    """The front matter of a page, which is empty if it has none."""

    text: str

    @property
    def is_foreign(self) -> bool:
        """Whether it declares a language other than English."""
        return any(_is_other_language(field["tag"]) for field in _LANGUAGE.finditer(self.text))


def split_front_matter(source: str, has_bare_fields: bool = False) -> tuple[FrontMatter, Excerpt]:
    """Return a page's front matter and the rest, both with "\\n" for each line end.

    With `has_bare_fields`, the front matter may also be a block of fields without fences.
    """
    whole = Excerpt.whole(source).sub(r"\r\n?", "\n")
    match = _FRONT_MATTER.match(whole.text)
    if match is None and has_bare_fields:
        match = _BARE_FIELDS.match(whole.text)
    if match is None:
        return FrontMatter(""), whole
    return FrontMatter(match[0]), whole[match.end() :]


def _is_other_language(value: str) -> bool:
    """Return whether a value of `lang` and the like may name a human language other than English."""
    if is_english(value) or value == "null":
        return False
    if is_foreign_tag(value):
        return True
    from pygments.lexers import get_all_lexers

    # Some sites name the programming language of a page's examples there.
    return not any(value.lower() in aliases for _, aliases, _, _ in get_all_lexers(plugins=False))
