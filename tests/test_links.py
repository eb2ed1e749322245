"""Whatever the docs point at exists, and so does every page that the code points at."""

import ast
import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from manual_pages import ROOT, manual_pages
from manual_worker import page_name
from markdown_it import MarkdownIt

PAGES = [*manual_pages(), ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"]
CODE_FOLDERS = ["src", "searchers", "lightning_modules", "data", "configs", "benchmarks", "examples", "scripts"]
CODE_SUFFIXES = {".py", ".yaml", ".sh", ".js", ".html"}
PAPER = ROOT / "docs" / "paper.md"


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def inline_tokens(page):
    return [child for token in tokens_of(page) for child in token.children or []]


def anchors(page):
    """Return the anchors that GitHub gives to a page's headings."""
    tokens = tokens_of(page)
    found = []
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            title = "".join(child.content for child in heading.children)
            slug = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            found.append(slug)
    repeats = [f"{slug}-{number}" for slug in found for number in range(1, found.count(slug))]
    return {*found, *repeats}


def resolves(address, page):
    """Return whether a relative address on a page names a file, and a heading in it if it has an anchor."""
    parts = urlsplit(address)
    target = page.parent / unquote(parts.path) if parts.path else page
    if not target.exists():
        return False
    return not parts.fragment or (target.suffix == ".md" and parts.fragment in anchors(target))


def broken_links(page):
    addresses = [token.attrs.get("href") or token.attrs.get("src") for token in inline_tokens(page)]
    relative = [address for address in addresses if address and not urlsplit(address).scheme]
    return [address for address in relative if not resolves(address, page)]


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_every_relative_link_resolves(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_a_broken_link(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# The `fix` step\n\n[a](#the-fix-step) [b](a.md#gone) ![c](gone.png) [d](https://example.com)\n")
    assert broken_links(page) == ["a.md#gone", "gone.png"]


def test_every_page_that_the_code_names_exists():
    files = [file for folder in CODE_FOLDERS for file in (ROOT / folder).rglob("*") if file.suffix in CODE_SUFFIXES]
    named = []
    for file in [ROOT / "Makefile", *files]:
        addresses = re.findall(r"(?<![\w/])docs/[\w/-]+\.md(?:#[\w-]+)?", file.read_text(encoding="utf-8"))
        named += [(page_name(file), address) for address in addresses]
    assert named
    assert [(file, address) for file, address in named if not resolves(address, ROOT / "README.md")] == []


def defined_names(file):
    """Return a module's functions and classes, and each method as `Class.method`."""
    names = set()
    for node in ast.parse(file.read_bytes()).body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        if isinstance(node, ast.ClassDef):
            names |= {f"{node.name}.{member.name}" for member in node.body if hasattr(member, "name")}
    return names


def test_every_function_in_the_map_of_the_paper_exists():
    """A name with a link must be in the linked file. Any other must be in one of the files that the page links to."""
    text = PAPER.read_text(encoding="utf-8")
    linked = re.findall(r"\[`([A-Za-z][\w.]*)`\]\(([\w./]+\.py)\)", text)
    assert linked
    assert [name for name, file in linked if name not in defined_names(PAPER.parent / file)] == []

    defined = set()
    for file in re.findall(r"\]\(([\w./]+\.py)\)", text):
        defined |= defined_names(PAPER.parent / file)
    code_spans = [token.content for token in inline_tokens(PAPER) if token.type == "code_inline"]
    functions = [span for span in code_spans if re.fullmatch(r"[A-Za-z]+[_.][\w.]+", span)]
    assert functions
    assert [name for name in functions if name not in defined] == []
