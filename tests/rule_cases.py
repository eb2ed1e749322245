"""The cases of files and rules that are kept beside the project, and the way to run one."""

import json
import re
from pathlib import Path

from projects import write_files

from g2lc.cli.main import main

PATH = Path(__file__).parents[2] / "shared" / "cases" / "rules.jsonl"
CASES = [json.loads(line) for line in PATH.read_text().splitlines()] if PATH.exists() else []
NAMES = [case["kind"] for case in CASES]


def assert_holds(case, capsys):
    """Write a case's files to the working folder, run its command, and check the outcome."""
    write_files(case["files"])
    status = main(case["args"])
    printed = capsys.readouterr()
    if status == 2 and case.get("may_refuse"):
        assert printed.err.startswith("g2lc: ")
        return
    assert status in case.get("exit", [0]), printed
    text = Path(case["read"]).read_text(encoding="utf-8", errors="replace") if "read" in case else printed.out
    for part in case.get("must_contain", []):
        assert part in text
    if "must_not_match" in case:
        assert not re.search(case["must_not_match"], text), text
