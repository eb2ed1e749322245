"""Links from one document to the headings of another, across a project."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import unquote

from g2lc.documents.anchors import Renaming
from g2lc.documents.document import Document, Link
from g2lc.documents.formats import known_format
from g2lc.errors import G2LCError
from g2lc.style.walking import Target, files_under, repository_of
from g2lc.style.workspace import Workspace
from g2lc.text.changes import Change

_MAY_LINK = re.compile(r"[\w/]#\S|:(?:ref|any):|\.\. _")
_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:|//")
_LINKING = ("markdown", "mdx", "html", "rst")


def _page(path: Path) -> Path:
    """What a site calls a file: without its extension, and an index by its folder."""
    bare = path.with_suffix("") if known_format(path) else path
    return bare.parent if bare.name.lower() in ("index", "readme") else bare


def _leads_to(link: Link, origin: Path, target: Path) -> bool | None:
    """Whether a link in `origin` leads to `target`. None if it may, as by the address of the published site."""
    address, page = Path(unquote(link.path.partition("?")[0])), _page(target)
    if link.kind != "fragment" or not link.path:
        return link.kind == "label" and origin != target and _page(address).name in ("", page.name)
    if _SCHEME.match(link.path):
        return None if _page(address).name == page.name else False
    if address.is_absolute():
        parts = _page(address).parts[1:]
        return bool(parts and page.parts[-len(parts) :] == parts) or (
            None if parts[-1:] in ((), (page.name,)) else False
        )
    places = [Path(os.path.normpath(base / address)) for base in (origin.parent, _page(origin))]
    if os.path.isfile(places[0]):  # noqa: PTH113 (it does not raise for a name that is too long)
        return places[0].resolve() == target
    return page in map(_page, places) or (None if _page(address).name == page.name else False)


class ProjectLinks:
    """The links of the run's files, and of the other documents of their projects. All is read when first needed."""

    def __init__(self, targets: Sequence[Target], workspace: Workspace) -> None:
        self._targets, self._workspace = {target.path.resolve(): target for target in targets}, workspace
        self._labels: set[str] = set()
        self._parse = lru_cache(maxsize=64)(lambda format, text: format.parse(text))

    def _documents(self) -> Iterator[Path]:
        """A project is a git repository, or else what lies under a rules file, or else the folder of a file."""
        yield from self._targets
        roots = {repository_of(path.parent) or one.rules.folder: path.parent for path, one in self._targets.items()}
        with suppress(OSError):
            yield from (path.resolve() for root in roots if root for path in files_under(root))
            folders = {path.parent for path in self._targets} if None in roots else ()
            yield from (path for folder in folders for path in folder.iterdir() if path.is_file())

    def _links_of(self, path: Path, text: str) -> list[Link]:
        document: Document = self._parse(known_format(path) or self._targets[path].format, text)
        self._labels |= document.labels if document.format.name == "rst" else set()
        return document.links

    @cached_property
    def _by_anchor(self) -> dict[str, dict[Path, None]]:
        found: dict[str, dict[Path, None]] = defaultdict(dict)
        for path in dict.fromkeys(self._documents()):
            with suppress(G2LCError):
                format = known_format(path)
                text = self._workspace.text(path) if format and format.name in _LINKING else ""
                for link in self._links_of(path, text) if _MAY_LINK.search(text) else ():
                    found[unquote(link.anchor)][path] = None
        return found

    def followed(self, path: Path, old: Document, new: Document) -> dict[Path, list[Change]] | str:
        """The changes to each file that keep its links to a reworded document, or else why that cannot be done."""
        renaming, path, changes = Renaming(old, new), path.resolve(), defaultdict(list)
        linking = dict.fromkeys(one for anchor in renaming.anchors for one in self._by_anchor.get(anchor, ()))
        for origin in linking:
            for link in new.links if origin == path else self._links_of(origin, self._workspace.text(origin)):
                is_label = link.kind == "label" and link.anchor in self._labels
                if is_label or not renaming.breaks(link) or (leads := _leads_to(link, origin, path)) is False:
                    continue
                change = renaming.followed(link)
                if not (leads and change and origin in self._targets) or self._workspace.fault(origin):
                    return f"a link in {os.path.relpath(origin)} to this heading could not follow it"
                changes[origin].append(change)
        return changes
