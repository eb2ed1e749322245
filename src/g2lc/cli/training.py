"""`g2lc data` and `g2lc train`."""

from argparse import Namespace

from g2lc import api
from g2lc.data.training.fetching import fetch


def data(options: Namespace) -> int:
    fetch(options.out.expanduser(), options.mirror and options.mirror.expanduser())
    return 0


def train(options: Namespace) -> int:
    arguments = {name: value for name, value in vars(options).items() if name not in ("command", "version")}
    scores = api.train(**arguments)
    for name, score in scores.items():
        print(f"{name} {score:.4g}")
    return 0
