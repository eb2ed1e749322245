"""The examples of the manual, on the real default models."""

import pytest
from default_models import require_default_models
from manual_worker import PAGES_WITH_MODELS, page_checker, page_name


@pytest.fixture(scope="module")
def check_page():
    require_default_models()
    with page_checker({}) as check:
        yield check


@pytest.mark.parametrize("page", PAGES_WITH_MODELS, ids=page_name)
def test_the_examples_give_the_output_shown(page, check_page):
    faults = check_page(page)
    assert not faults, "\n".join(faults)
