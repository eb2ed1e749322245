"""Links from one document to the headings of another, across a project."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from g2lc.documents.anchors import Renaming
from g2lc.documents.document import Document, Format, Link
from g2lc.documents.formats import known_format
from g2lc.documents.sphinx import label_links
from g2lc.errors import G2LCError
from g2lc.style.walking import Target, files_under, repository_of
from g2lc.style.workspace import Workspace
from g2lc.text.changes import Change

# A text without a fragment, a role or a label is not worth parsing.
_MAY_LINK = re.compile(r"""[\w/}"']#\S|[:{](?:ref|numref|any)[:}]`|\.\. _|\)=""")
_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:|//")
_LINKING_FORMATS = ("markdown", "mdx", "html", "rst")
_OTHER_SPHINX_SOURCES = (".py", ".pyi", ".ipynb", ".inc", ".txt")  # docstrings, notebooks and included files

_Leads = Literal["yes", "no", "maybe"]


def _page(path: Path) -> Path:
    """Return what a site calls a file: its path without the extension, or for an index its folder."""
    bare = path.with_suffix("") if known_format(path) else path
    if bare.name.lower() in ("index", "readme"):
        return bare.parent
    return bare


def _leads_to(link: Link, origin: Path, target: Path) -> _Leads:
    """Return whether a link in `origin` is one into `target`, for the sake of which it needs to be looked at.

    A link that names no document and stands in `target` itself is none: it follows when that document is spliced.
    """
    address = Path(unquote(link.path.partition("?")[0]))
    page = _page(target)
    has_its_name = _page(address).name == page.name
    if not link.path:
        return "maybe" if link.kind == "label" and origin != target else "no"
    if link.kind == "label":
        return "maybe" if address.name.lower() == target.stem.lower() else "no"
    if _SCHEME.match(link.path):  # it may be the address of the published site
        return "maybe" if has_its_name else "no"
    if address.is_absolute():
        parts = _page(address).parts[1:]
        if parts and page.parts[-len(parts) :] == parts:
            return "yes"
        return "maybe" if has_its_name or not parts else "no"
    from_file = Path(os.path.normpath(origin.parent / address))
    if os.path.isfile(from_file):  # noqa: PTH113 (it does not raise for a name that is too long)
        return "yes" if from_file.resolve() == target else "no"
    from_page = Path(os.path.normpath(_page(origin) / address))
    if page in (_page(from_file), _page(from_page)):
        return "yes"
    return "maybe" if has_its_name else "no"


class ProjectLinks:
    """The links of the run's files, and of the other documents of their projects. All is read when first needed."""

    def __init__(self, targets: Sequence[Target], workspace: Workspace) -> None:
        self._targets = {target.path.resolve(): target for target in targets}
        self._workspace = workspace
        self._sphinx_labels: set[str] = set()
        self._parse = lru_cache(maxsize=64)(Format.parse)

    def _project_files(self) -> Iterator[Path]:
        """Yield the files of the run's projects.

        A project is a git repository, or else what lies under a rules file, or else the folder of a file.
        """
        yield from self._targets
        roots = set()
        lone_folders = set()
        for path, target in self._targets.items():
            root = repository_of(path.parent) or target.rules.folder
            if root:
                roots.add(root)
            else:
                lone_folders.add(path.parent)
        for root in sorted(roots):
            with suppress(OSError):
                yield from (path.resolve() for path in files_under(root))
        for folder in sorted(lone_folders):
            with suppress(OSError):
                yield from (path for path in sorted(folder.iterdir()) if path.is_file())

    def _links_in(self, path: Path) -> list[Link]:
        """Return the links in a file's present text, and note its labels. One that cannot be read has none."""
        try:
            text = self._workspace.text(path)
            format = known_format(path)
            if format is None or format.name not in _LINKING_FORMATS:
                return list(label_links(text))
            if not _MAY_LINK.search(text):
                return []
            document = self._parse(format, text)
        except G2LCError:
            return []
        self._sphinx_labels |= document.sphinx_labels
        return document.links

    def _labels_sections(self, path: Path) -> bool:
        """Return whether a file is Sphinx's configuration, and makes a label of each heading."""
        try:
            return path.name == "conf.py" and "autosectionlabel" in self._workspace.text(path)
        except G2LCError:
            return False

    @cached_property
    def _origins(self) -> dict[str, list[Path]]:
        """The files that link to each anchor."""
        paths = list(dict.fromkeys(self._project_files()))
        has_section_labels = any(self._labels_sections(path) for path in paths)
        origins = defaultdict(list)
        for path in paths:
            format = known_format(path)
            is_document = format is not None and format.name in _LINKING_FORMATS
            if is_document or (has_section_labels and path.suffix in _OTHER_SPHINX_SOURCES):
                for name in dict.fromkeys(link.name for link in self._links_in(path)):
                    origins[name].append(path)
        return origins

    def followed(self, path: Path, old: Document, new: Document) -> dict[Path, list[Change]] | str:
        """Return the changes to each file that keep its links to a reworded document, or else why that cannot be."""
        path = path.resolve()
        renaming = Renaming(old, new)
        origins = dict.fromkeys(origin for anchor in renaming.anchors for origin in self._origins.get(anchor, ()))
        changes = defaultdict(list)
        for origin in origins:
            links = new.links if origin == path else self._links_in(origin)
            for link in links:
                if not renaming.breaks(link) or (link.kind == "label" and self._is_written_out(link)):
                    continue
                leads = _leads_to(link, origin, path)
                if leads == "no":
                    continue
                change = renaming.followed(link)
                if change is None or leads == "maybe" or not self._can_change(origin):
                    return f"a link in {os.path.relpath(origin)} to this heading could not follow it"
                changes[origin].append(change)
        return changes

    def _is_written_out(self, link: Link) -> bool:
        """Return whether a label is one that a document of the project defines, and so no heading's text."""
        return not link.path and link.name in self._sphinx_labels

    def _can_change(self, path: Path) -> bool:
        return path in self._targets and not self._workspace.fault(path)
