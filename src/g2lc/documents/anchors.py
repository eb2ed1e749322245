"""The anchors that renderers make of headings, and how a link follows a heading that is reworded."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from g2lc.documents.document import Document, Link
from g2lc.text.changes import Change


def _ascii(title: str) -> str:
    """Return a title in lower case, without accents or any other character that ASCII lacks."""
    return unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()


def _github_slug(title: str) -> str:
    kept = re.sub(r"[^\w\- ]", "", title.strip().lower())
    return kept.replace(" ", "-")


def _python_markdown_slug(title: str) -> str:
    kept = re.sub(r"[^\w\s-]", "", _ascii(title)).strip()
    return re.sub(r"[-\s]+", "-", kept)


def _docutils_slug(title: str) -> str:
    hyphenated = re.sub(r"[^a-z\d]+", "-", _ascii(title))
    return hyphenated.lstrip("-0123456789").rstrip("-")


class _Renderer(NamedTuple):
    """How a renderer makes anchors. `joiner` stands before the number of a slug that is repeated."""

    slug: Callable[[str], str]
    joiner: str

    def anchors(self, titles: Sequence[str]) -> list[str]:
        """Return the anchors of a document's headings."""
        counts: Counter[str] = Counter()
        anchors = []
        for title in titles:
            slug = self.slug(title)
            anchors.append(f"{slug}{self.joiner}{counts[slug]}" if counts[slug] else slug)
            counts[slug] += 1
        return anchors


_RST_RENDERERS = (_Renderer(_docutils_slug, "-"),)
_MARKDOWN_RENDERERS = (_Renderer(_github_slug, "-"), _Renderer(_python_markdown_slug, "_"))


def reference_name(title: str) -> str:
    """Return a title in lower case and with single spaces, as references compare it."""
    return " ".join(title.lower().split())


class Renaming:
    """What became of a document's headings, given two versions of it with the same structure."""

    def __init__(self, old: Document, new: Document) -> None:
        self._labels = old.labels | old.sphinx_labels
        self._titles: dict[str, str] = {}  # each new title, by the old one's reference name
        self._fragments: dict[str, set[str]] = defaultdict(set)  # the new anchors that renderers give for each old one
        for old_title, new_title in zip(old.titles, new.titles, strict=True):
            if reference_name(old_title) != reference_name(new_title):
                self._titles[reference_name(old_title)] = new_title
        if not self._titles:
            return
        renderers = _RST_RENDERERS if old.format.name == "rst" else _MARKDOWN_RENDERERS
        for renderer in renderers:
            for before, after in zip(renderer.anchors(old.titles), renderer.anchors(new.titles), strict=True):
                self._fragments[before].add(after)

    @property
    def anchors(self) -> list[str]:
        """The old anchors and titles that have changed."""
        fragments = [old for old, new in self._fragments.items() if new != {old}]
        return [*self._titles, *fragments]

    def breaks(self, link: Link) -> bool:
        """Return whether a link into the document no longer leads where it did."""
        anchor = link.name
        if anchor in self._labels:
            return False
        if link.kind == "fragment":
            return anchor in self._fragments and self._fragments[anchor] != {anchor}
        return anchor in self._titles

    def followed(self, link: Link) -> Change | None:
        """Return the change that repairs a broken link, or None if there is no safe one.

        A Sphinx label is never changed: without the project's settings, it may as well name a page of another project.
        """
        if link.kind == "label":
            return None
        if link.kind == "fragment":
            anchor, *other_anchors = self._fragments[link.name]
            if other_anchors or not anchor:  # renderers disagree, or make no anchor
                return None
            return Change(link.start, link.written, anchor)
        title = self._titles[link.name]
        if "<" in title or ">" in title:
            return None
        if link.written.endswith("_"):
            return Change(link.start, link.written, f"`{title}`_")
        return Change(link.start, link.written, title)
