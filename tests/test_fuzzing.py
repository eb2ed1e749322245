"""Damaged input is read or refused with one of our errors. `make fuzz` tries far more of it."""

from itertools import islice

import pytest
from fuzz_targets import TARGETS
from fuzzing import inputs, is_read


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_brings_no_traceback(name, tmp_path):
    short = (content for content in inputs(name, 0) if len(content) < 5000)
    assert sum(is_read(name, content, tmp_path) for content in islice(short, 60))
