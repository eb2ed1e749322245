"""What fewer bits cost: the default model's losses and verdicts against float32's. It takes 14 GB."""

from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import torch
from torch import Tensor

import g2lc
from g2lc.models.int8.checkpoint import converted
from g2lc.objectives.terms.critic import Critic
from g2lc.request import Request
from g2lc.research.studies.tables import Table
from g2lc.text.sentence import Sentence
from speed.bench import Bench
from speed.cells import cell
from speed.processes import apart

_COLUMNS = ("weights", "loss", "a pair's difference", "the critic's log-odds")


class _Readings(NamedTuple):
    losses: list[float]
    log_odds: list[float]


def _in_4_bits(name: str, weight: Tensor, bits: int) -> dict[str, Tensor]:
    """The weights as llama.cpp's Q4_0 rounds them, in blocks of 32. They are then stored in 7 bits."""
    blocks = weight.float().view(-1, 32)
    steps = blocks.gather(1, blocks.abs().argmax(1, keepdim=True)) / -8
    return converted(name, (blocks / steps).nan_to_num_().round_().clamp_(-8, 7).mul_(steps).view(weight.shape))


def _read(bits: int, texts: list[str]) -> _Readings:
    """Each two texts are a pair, and answer the same keywords."""
    with ExitStack() as stack:
        if bits == 4:
            stack.enter_context(patch("g2lc.models.int8.llama_weights.converted", _in_4_bits))
            folder = stack.enter_context(TemporaryDirectory())
            stack.enter_context(patch("huggingface_hub.constants.HF_ASSETS_CACHE", folder))
        objective = g2lc.load(precision=32 if bits == 32 else 8, accelerator="cpu").session.engine("keywords").objective
        critic = objective.find(Critic)
        assert critic is not None
        sentences = list(map(Sentence, texts))
        words = (sentences[at - at % 2].wording[1::2][:3] for at in range(len(texts)))
        requests = [Request(keywords=tuple((word,) for word in own)) for own in words]
        odds = critic.model.log_odds(list(map(critic._inquiry, requests)), sentences)
        return _Readings(list(objective.proposal_term.losses(requests, sentences)), torch.cat(odds).tolist())


def tables(bench: Bench) -> Iterator[Table]:
    if bench.data is None:
        return
    pairs = bench.data.rows("comve/pairs", "sensible", "senseless")[: max(1, bench.rows // 2)]
    texts, lines = [text for pair in pairs for text in pair.values()], []
    true = apart(_read, 32, texts)
    for bits, name in ((6, "6 bits, the default"), (4, "4 bits, as Q4_0")):
        own = apart(_read, bits, texts)
        losses, odds = (torch.tensor(a) - torch.tensor(b) for a, b in zip(own, true, strict=True))
        errors = (float(one.square().mean().sqrt()) for one in (losses, losses[::2] - losses[1::2], odds))
        lines.append([name, *map(cell, errors)])
    yield Table(f"Root-mean-square errors in nats against float32, on {len(pairs)} pairs of ComVE.", _COLUMNS, lines)
