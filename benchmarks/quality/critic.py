"""How well the default critics tell sense from nonsense (ComVE), and paraphrases from look-alikes (PAWS)."""

from collections.abc import Iterator
from statistics import fmean

import g2lc
from g2lc.request import Request
from g2lc.text.sentence import Sentence
from quality.rows import Data

_Item = tuple[str, str]  # a source, if there is one, and a text


def _summaries(task: str, system: str, good: list[_Item], bad: list[_Item]) -> Iterator[str]:
    editor = g2lc.load(config=f"{task}-fast" if system == "fast" else None)
    for critic, most in editor.session.engine(task).objective.critics.items():
        if task == "paraphrase" and critic.name != "recognizer":  # the others are not asked about its meaning
            continue
        ours, theirs = (
            critic.term.losses([Request(source) for source, _ in items], [Sentence(text) for _, text in items])
            for items in (good, bad)
        )
        auc = fmean((one < other) + (one == other) / 2 for one in ours for other in theirs)
        passed = (f"{sum(loss <= most for loss in own)} of {len(own)}" for own in (ours, theirs))
        yield "{}: AUC {:.2f}; it passes {} good texts and {} bad ones".format(critic.name, auc, *passed)


def summaries(data: Data, count: int, system: str) -> Iterator[str]:
    """Each critic alone, without the exact guards."""
    pairs = data.rows("comve/pairs", "sensible", "senseless")[:count]
    good, bad = ([("", pair[kind]) for pair in pairs] for kind in ("sensible", "senseless"))
    yield from (f"{'ComVE':11}{system:14}{line}" for line in _summaries("keywords", system, good, bad))
    pairs = data.rows("paws/pairs", "source", "other", "paraphrase")[:count]
    good, bad = ([(p["source"], p["other"]) for p in pairs if p["paraphrase"] == same] for same in (True, False))
    yield from (f"{'PAWS':11}{system:14}{line}" for line in _summaries("paraphrase", system, good, bad))
