"""How well the default critics tell sense from nonsense (ComVE), and paraphrases from look-alikes (PAWS)."""

from collections.abc import Iterator
from statistics import fmean

import g2lc
from g2lc.constraints.request import Request
from g2lc.text.sentence import Sentence
from quality.rows import Data

_Item = tuple[str, str]  # a source, if there is one, and a text


def _summary(task: str, system: str, good: list[_Item], bad: list[_Item]) -> str:
    editor = g2lc.load(config=f"{task}-fast" if system == "fast" else None)
    ((critic, most),) = editor._engine(task).objective.critics.items()
    ours, theirs = (
        critic.term.losses([Request(source) for source, _ in items], [Sentence(text) for _, text in items])
        for items in (good, bad)
    )
    auc = fmean((one < other) + (one == other) / 2 for one in ours for other in theirs)
    passed = (f"{sum(loss <= most for loss in own)} of {len(own)}" for own in (ours, theirs))
    return "AUC {:.2f}; it passes {} good texts and {} bad ones".format(auc, *passed)


def summaries(data: Data, count: int, system: str) -> Iterator[str]:
    """The critic alone, without the exact guards."""
    pairs = data.rows("comve/pairs", "sensible", "senseless")[:count]
    good, bad = ([("", pair[kind]) for pair in pairs] for kind in ("sensible", "senseless"))
    yield f"{'ComVE':11}{system:14}{_summary('keywords', system, good, bad)}"
    pairs = data.rows("paws/pairs", "source", "other", "paraphrase")[:count]
    good, bad = ([(p["source"], p["other"]) for p in pairs if p["paraphrase"] == same] for same in (True, False))
    yield f"{'PAWS':11}{system:14}{_summary('paraphrase', system, good, bad)}"
