"""Runs the tests that need a GPU."""

import time
from collections import Counter

import pytest

from gpu.node import ROOT
from gpu.run import Measurement, Run


class _Tally:
    """A pytest plugin that records the counts after each test."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._outcomes: Counter[str] = Counter()
        self._began = time.perf_counter()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when != "call" and report.passed:
            return
        self._outcomes[report.outcome] += 1
        if report.failed:
            print(report.longreprtext)  # now, in case the time runs out before pytest's summary
        note = ", ".join(f"{count} {outcome}" for outcome, count in self._outcomes.items())
        tests_run = self._outcomes.total() - self._outcomes["skipped"]
        self._run.record(Measurement("GPU tests", tests_run, "tests", time.perf_counter() - self._began, note))


def run_tests(run: Run) -> None:
    """Run the GPU tests, which skip on a machine without one."""
    arguments = [str(ROOT / "tests/models/test_devices.py"), "-k", "gpu", "-p", "no:cacheprovider"]
    status = pytest.main([*arguments, "--basetemp", str(run.scratch / "tests")], plugins=[_Tally(run)])
    if status != pytest.ExitCode.OK:
        raise RuntimeError(f"pytest ended with {pytest.ExitCode(status).name}")
