"""The cases of files and rules that replace a term, on the real critic."""

import pytest
from rule_cases import CASES, assert_holds

REPLACING = [case for case in CASES if case["args"][0] in ("fix", "revise") and "--check" not in case["args"]]


@pytest.mark.parametrize("case", REPLACING, ids=[case["kind"] for case in REPLACING])
def test_a_case_holds(case, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert_holds(case, capsys)
