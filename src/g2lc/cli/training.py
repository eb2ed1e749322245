"""`g2lc data` and `g2lc train`."""

import sys
from argparse import Namespace

from g2lc import api
from g2lc.data.training.fetching import fetch
from g2lc.support.files import expanded


def data(options: Namespace) -> int:
    fetch(expanded(options.out), options.mirror and expanded(options.mirror))
    return 0


def train(options: Namespace) -> int:
    arguments = {name: value for name, value in vars(options).items() if name not in ("command", "version")}
    scores = api.train(**arguments)
    for name, score in scores.items():
        print(f"{name} {score:.4g}")
    if scores:  # only the first process has them
        print(f"the model is in {options.out or f'runs/{options.model}'}", file=sys.stderr)
    return 0
