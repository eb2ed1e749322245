"""The cases of files and rules, with a critic that finds every replacement fitting."""

import pytest
from rule_cases import CASES, NAMES, assert_holds


def all_fit(checker, queries):
    return [tuple(range(len(query.options))) for query in queries]


@pytest.mark.parametrize("case", CASES, ids=NAMES)
def test_a_case_holds(case, offline, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("g2lc.objectives.sense_checker.SenseChecker.verdicts", all_fit)
    monkeypatch.chdir(tmp_path)
    assert_holds(case, capsys)
