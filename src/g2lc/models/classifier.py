"""The interface of a frozen classifier."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import torch
from torch import Tensor

from g2lc.errors import ConfigError
from g2lc.models.tokens import TokenModel
from g2lc.support.settings import suggest

Texts = Sequence[Sequence[Tensor]]  # each a text or a pair, as vectors [tokens, width]


class Reading(NamedTuple):
    """What a classifier made of one text or pair."""

    log_probs: Tensor  # [labels]
    layers: Sequence[Tensor]  # the hidden states of its whole batch after each layer: [..., width]
    places: Sequence[slice]  # of its own texts among the batch's tokens

    def of_text(self, values: Tensor, index: int) -> Tensor:
        """Return the rows [tokens, width] that belong to one of its texts, out of a layer or of its gradient."""
        return values.flatten(0, -2)[self.places[index]].float()


class Classifier(TokenModel):
    """A classifier of a text or of a pair of texts, which it reads as word vectors."""

    labels: Mapping[str, int]
    _chunk = 32

    def label(self, *names: str) -> int:
        """The first of these labels that it has."""
        for name in names:
            if name.lower() in self.labels:
                return self.labels[name.lower()]
        raise ConfigError(f"{self.name} has no label {names[0]!r}; {suggest(names[0].lower(), self.labels)}")

    def log_probs(self, texts: Texts) -> Tensor:
        """[texts, labels]."""
        order = sorted(range(len(texts)), key=lambda index: sum(map(len, texts[index])))
        chunks = (order[start : start + self.chunk] for start in range(0, len(order), self.chunk))
        return torch.cat([self._classify([texts[i] for i in chunk]) for chunk in chunks])[self.tensor(order).argsort()]

    def read(self, texts: Texts) -> list[Reading]:
        """Classify each text or pair. A model that does not show its hidden states gives its input as its one layer."""
        inputs = [torch.cat(list(parts)) for parts in texts]
        places = [places_of([len(part) for part in parts]) for parts in texts]
        log_probs = self.log_probs([[joined[at] for at in own] for joined, own in zip(inputs, places, strict=True)])
        return [Reading(own, [joined], at) for own, joined, at in zip(log_probs, inputs, places, strict=True)]

    @abstractmethod
    def _classify(self, texts: Texts) -> Tensor: ...


def places_of(sizes: Sequence[int], start: int = 0) -> list[slice]:
    """Return the places of blocks of these sizes that are laid end to end."""
    return [slice(first, last) for first, last in pairwise(accumulate(sizes, initial=start))]
