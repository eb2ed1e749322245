"""Lets a test run pages of the manual in a process that pytest does not capture."""

import gc
import os
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context

from manual_examples import check_page
from manual_pages import ROOT, manual_pages

# `make test` runs these pages, whose examples load no pretrained model. `make test-real` runs all the others.
_WITHOUT_MODELS = [
    "docs/guides/training.md",
    "docs/reference/glossaries.md",
    "docs/tutorials/researcher.md",
]
PAGES_WITHOUT_MODELS = [ROOT / name for name in _WITHOUT_MODELS]
PAGES_WITH_MODELS = [page for page in manual_pages() if page not in PAGES_WITHOUT_MODELS]


def page_name(page):
    return page.relative_to(ROOT).as_posix()


@contextmanager
def page_checker(environment):
    """Yield a `check_page` that runs in one further process, which keeps its models from page to page."""
    with ProcessPoolExecutor(1, get_context("spawn"), _set_up, (environment,)) as pool:
        yield lambda page, update=False: pool.submit(check_page, page, update).result()


def _set_up(environment):
    os.environ.update(environment)
    gc.set_threshold(200_000)  # as the command does
