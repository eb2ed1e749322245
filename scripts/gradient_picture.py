"""Draw the README's picture: the entailment model's gradient at each word of a rewrite that changes one fact.

.venv/bin/python scripts/gradient_picture.py docs/gradient.svg
"""

import sys

from matplotlib import rc_context
from matplotlib.figure import Figure

import g2lc
from g2lc.meaning.rewrite import Rewrite, claims_of

SOURCE = "The airline will refund passengers whose flights were delayed by the storm."
REWRITE = "The carrier will repay travellers whose flights were cancelled because of the storm."
_LARGEST = "#c0392b"
_OTHERS = "#9aa7b4"


def gradient_norms() -> list[tuple[str, float]]:
    """Return each word of the rewrite with the norm of its gradient, as the meaning check takes it."""
    check = g2lc.load().session.verifier().load()
    claim = next(claim for claim in claims_of(Rewrite(SOURCE, REWRITE)) if claim.kind == "added")
    (norms,) = check.entailment.saliencies([claim])
    return list(zip(claim.hypothesis.bare, norms, strict=True))


def draw(words_and_norms: list[tuple[str, float]], path: str) -> None:
    """Save a bar for each word, with the largest in colour."""
    words, norms = zip(*words_and_norms, strict=True)
    figure = Figure(figsize=(11, 2.4), layout="constrained")
    axes = figure.subplots()
    colours = [_LARGEST if norm == max(norms) else _OTHERS for norm in norms]
    axes.bar(range(len(words)), norms, color=colours, tick_label=words)
    axes.set_title(f"Source: {SOURCE}", loc="left")
    axes.set_xlabel("The rewrite")
    axes.set_ylabel("Gradient norm")
    axes.set_yticks([])
    axes.margins(x=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "g2lc"}):
        figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    draw(gradient_norms(), sys.argv[1])
