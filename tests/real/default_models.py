"""The models that the tests in this folder need."""

import pytest

import g2lc
from g2lc.models.huggingface.hub import locate
from g2lc.support import settings


def require_default_models():
    """Download the default models, or skip the test if they cannot be had."""
    try:
        for name in settings.read("paraphrase", "search")["models"].values():
            locate(name)
    except g2lc.ModelError as error:
        pytest.skip(f"needs the default models: {error}")
