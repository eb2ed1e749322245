"""Steers blunt messages toward a politeness function, beside the same writer when it is only asked to be polite.

    PYTHONPATH=benchmarks python benchmarks/politeness.py [--test] [--out runs/politeness] [--server URL]

The last 30 rows of blunt.txt are the test. The texts go to sheet.csv in OUT, shuffled. Label each `good`, `false` if a
fact or the request itself is changed or lost, or `bad` if it is broken, and call again for the figures.
"""

import math
import re
from argparse import ArgumentParser
from pathlib import Path

from quality import sheet
from quality.rows import Row
from quality.served import RecordedWriter, editor_on, prompted_and_retried

# Markers of the politeness strategies of Danescu-Niculescu-Mizil et al. (2013). The weights are our own.
_MARKERS = {
    r"\b(?:please|kindly)\b": 1.2,
    r"\b(?:could|would) you\b|\bwould it be possible\b|\bmay (?:i|we)\b": 1.5,
    r"\b(?:thanks?|appreciate[ds]?|grateful)\b": 1.8,
    r"\b(?:sorry|apolog\w+|regret|unfortunately|afraid)\b": 1.8,
    r"\b(?:seems?|appears?|looks like|perhaps|might|noticed|i think|i believe|wondering)\b": 1.2,
    r"\b(?:would like|'d like|would be|mind)\b": 0.8,
    r"\b(?:obviously|clearly|again|mess|filthy|hurry|wrong|way too)\b": -1.0,
    r"^(?:you|your|why|no)\b": -0.8,
    r"\b(?:now|immediately|must|stop)\b": -0.5,
}
_TEST_ROWS = 30
_BIAS = -1.6  # so that "please" alone is not enough


def polite(text: str) -> float:
    """Return the probability that a message is polite."""
    plain = text.lower().replace("’", "'")
    log_odds = _BIAS + sum(weight for marker, weight in _MARKERS.items() if re.search(marker, plain))
    return 1 / (1 + math.exp(-log_odds))


def _figures(rows: list[Row], labels: dict[str, str]) -> str:
    """Return the counts of the rows that reach the threshold, and of those among them that are labelled good."""
    texts = [row for row in rows if row["output"]]
    reached = [row for row in texts if polite(row["output"]) >= 0.5]
    line = f"rows {len(rows)}, errors {len(rows) - len(texts)}, reached {len(reached)}"
    if all(sheet.item_of(row) in labels for row in texts):
        good = sum(labels[sheet.item_of(row)] == "good" for row in reached)
        false = sum(labels[sheet.item_of(row)] == "false" for row in texts)
        line += f", reached and good {good}, false {false}"
    return line


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--test", action="store_true", help="the rows that are not tuned on")
    parser.add_argument("--out", type=Path, default=Path("runs/politeness"))
    parser.add_argument("--server", metavar="URL", help="in place of a llama-server that is started here")
    given = parser.parse_args()
    sources = Path(__file__).with_name("blunt.txt").read_text(encoding="utf-8").splitlines()
    rows = [{"source": source} for source in (sources[-_TEST_ROWS:] if given.test else sources[:-_TEST_ROWS])]
    out = given.out / ("test" if given.test else "validation")
    out.mkdir(parents=True, exist_ok=True)

    writer = RecordedWriter(given.out / "replies.jsonl", given.server)
    steered = [result.to_row() for result in editor_on(writer).run("revise", rows, toward=polite)]
    asked = prompted_and_retried(writer, "revise", rows, wish="Make it polite.")
    results = {
        ("politeness", "toward"): steered,
        ("politeness", "only asked"): [row | answer for row, answer in zip(rows, asked, strict=True)],
    }
    labels = sheet.update(out, results)
    for (_, system), found in results.items():
        print(f"{system:12}{_figures(found, labels)}")


if __name__ == "__main__":
    main()
