"""The anchors that renderers make of headings, and how a link follows a heading that is reworded."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from urllib.parse import unquote

from g2lc.documents.document import Document, Link
from g2lc.text.changes import Change


def _ascii(title: str) -> str:
    return unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()


def _github(title: str) -> str:
    return re.sub(r"[^\w\- ]", "", title.strip().lower()).replace(" ", "-")


def _python_markdown(title: str) -> str:
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", _ascii(title)).strip())


def _docutils(title: str) -> str:
    return re.sub(r"^[-\d]+|-+$", "", re.sub(r"[^a-z\d]+", "-", _ascii(title)))


def reference_name(title: str) -> str:
    """References match their targets in any case and spacing."""
    return " ".join(title.lower().split())


def _anchors(titles: Sequence[str], slug: Callable[[str], str], joiner: str) -> list[str]:
    """A second heading with the same slug gets a number."""
    seen, anchors = Counter[str](), []
    for own in map(slug, titles):
        anchors.append(f"{own}{joiner}{seen[own]}" if seen[own] else own)
        seen[own] += 1
    return anchors


class Renaming:
    """What became of a document's headings, given two versions of it with the same structure."""

    def __init__(self, old: Document, new: Document) -> None:
        self._labels, self._fragments = old.labels, dict[str, set[str]]()
        self._titles = {
            reference_name(a): b
            for a, b in zip(old.titles, new.titles, strict=True)
            if reference_name(a) != reference_name(b)
        }
        renderers = [(_docutils, "-")] if old.format.name == "rst" else [(_github, "-"), (_python_markdown, "_")]
        for slug, joiner in renderers if self._titles else ():
            pairs = zip(_anchors(old.titles, slug, joiner), _anchors(new.titles, slug, joiner), strict=True)
            for before, after in pairs:
                self._fragments.setdefault(before, set()).add(after)

    @property
    def anchors(self) -> list[str]:
        """The old anchors and titles that have changed."""
        return [*self._titles, *(old for old, new in self._fragments.items() if new != {old})]

    def breaks(self, link: Link) -> bool:
        """Whether a link into the document no longer leads where it did."""
        anchor = unquote(link.anchor)
        if anchor in self._labels:
            return False
        return self._fragments.get(anchor, {anchor}) != {anchor} if link.kind == "fragment" else anchor in self._titles

    def followed(self, link: Link) -> Change | None:
        """The change that mends a broken link. None if there is no safe one, as where renderers disagree."""
        if link.kind == "fragment":
            anchors = self._fragments[unquote(link.anchor)]
            return Change(link.start, link.written, min(anchors)) if len(anchors) == 1 and min(anchors) else None
        title = self._titles[link.anchor]
        if link.kind == "label" or re.search("[<>]", title):
            return None
        return Change(link.start, link.written, f"`{title}`_" if link.written.endswith("_") else title)
