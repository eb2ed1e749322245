"""What an entailment model says about a claim: the probability that it holds, and the words that speak against it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from g2lc.meaning.rewrite import Claim, is_content_word, unshared_words
from g2lc.models.classifier import Classifier, Reading
from g2lc.models.tokens import Vectors
from g2lc.support.pausing import pause_point
from g2lc.text.sentence import is_mark

SAME_MEANING = ("entailment", "paraphrase", "duplicate", "equivalent")  # the labels that classifiers give it
CALIBRATED_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_CLAIMS_IN_A_BACKWARD_PASS = 4  # it keeps every layer's activations


class Features(NamedTuple):
    """The evidence about one claim. A word's distance is one minus its best cosine to a state of the premise."""

    bias: float
    log_odds: float  # of entailment
    new_word_distance: float  # the largest among the words that the premise lacks, two thirds up the network
    last_layer_distance: float  # the largest among all words
    new_words: float  # the logarithm of one more than the number of content words that the premise lacks


# A logistic model for CALIBRATED_MODEL, from `benchmarks/verify.py DATA --fit --sources 130`.
# It was fitted on DEMETR and on our own drafts. The model's own probability misses many small changes.
WEIGHTS = Features(bias=3.83, log_odds=0.24, new_word_distance=-4.17, last_layer_distance=-2.85, new_words=-0.41)
_LOG_ODDS_ALONE = Features(bias=0.0, log_odds=1.0, new_word_distance=0.0, last_layer_distance=0.0, new_words=0.0)


class Entailment:
    """A classifier of pairs as a judge of claims. Any model but the calibrated one gives its own probability."""

    def __init__(self, model: Classifier, label: str | None = None) -> None:
        self.model = model
        self.label = model.label(label) if label else model.label(*SAME_MEANING)
        self._is_calibrated = model.name.partition("@")[0] == CALIBRATED_MODEL and label in (None, "entailment")

    @torch.no_grad()
    def probabilities(self, claims: Sequence[Claim]) -> list[float]:
        """Return the probability that each claim holds."""
        if not claims:
            return []
        if not self._is_calibrated:
            texts = [[vectors.values for vectors in self._embed(claim)] for claim in claims]
            return self.model.log_probs(texts)[:, self.label].exp().tolist()
        weights = [_LOG_ODDS_ALONE if claim.expects_new_words else WEIGHTS for claim in claims]
        return (torch.tensor(self.features(claims)) * torch.tensor(weights)).sum(1).sigmoid().tolist()

    @torch.no_grad()
    def features(self, claims: Sequence[Claim]) -> list[Features]:
        """Return the evidence about each claim."""
        found = []
        for start in range(0, len(claims), self.model.chunk):
            pause_point()
            part = claims[start : start + self.model.chunk]
            pairs = [self._embed(claim) for claim in part]
            readings = self.model.read([[vectors.values for vectors in pair] for pair in pairs])
            measures = [self._measures(reading) for reading in readings]
            fetched = torch.cat(measures).cpu().split(list(map(len, measures)))  # one wait for the device
            for claim, (_, hypothesis), own in zip(part, pairs, fetched, strict=True):
                found.append(_features(claim, hypothesis, own))
        return found

    def _measures(self, reading: Reading) -> Tensor:
        """Return the log-odds of entailment, and then the hypothesis's best cosines in each of two layers."""
        middle = _best_cosines(reading, len(reading.layers) * 2 // 3 - 1)
        return torch.cat([self._log_odds(reading).float()[None], middle, _best_cosines(reading, -1)])

    @torch.enable_grad()
    def saliencies(self, claims: Sequence[Claim]) -> list[list[float]]:
        """Return for each word of each hypothesis the norm of the gradient of the log-odds of entailment.

        It is taken at the middle layer, where it points at the fault more often than at the word vectors.
        """
        found = []
        for start in range(0, len(claims), _CLAIMS_IN_A_BACKWARD_PASS):
            pause_point()
            found += self._saliencies(claims[start : start + _CLAIMS_IN_A_BACKWARD_PASS])
        return found

    def _saliencies(self, claims: Sequence[Claim]) -> list[list[float]]:
        pairs = [self._embed(claim) for claim in claims]
        texts = [[vectors.values.detach().requires_grad_() for vectors in pair] for pair in pairs]
        readings = self.model.read(texts)
        total = torch.stack([self._log_odds(reading) for reading in readings]).sum()
        middles = [reading.layers[(len(reading.layers) - 1) // 2] for reading in readings]
        gradients = torch.autograd.grad(total, middles)
        found = []
        for claim, (_, hypothesis), reading, gradient in zip(claims, pairs, readings, gradients, strict=True):
            squares = [0.0] * len(claim.hypothesis)
            by_token = reading.of_text(gradient, 1).square().sum(1).tolist()
            for word, square in zip(hypothesis.encoding.word_ids, by_token, strict=True):
                squares[word] += square
            found.append([math.sqrt(square) for square in squares])
        return found

    def _embed(self, claim: Claim) -> list[Vectors]:
        return self.model.embed_all([claim.premise, claim.hypothesis])

    def _log_odds(self, reading: Reading) -> Tensor:
        log_probs = reading.log_probs
        if len(log_probs) == 1:
            return log_probs[0]
        others = torch.cat([log_probs[: self.label], log_probs[self.label + 1 :]])
        return log_probs[self.label] - others.logsumexp(0)


def _features(claim: Claim, hypothesis: Vectors, measures: Tensor) -> Features:
    words = claim.hypothesis.bare
    is_new = unshared_words(claim.hypothesis, claim.premise)
    middle, last = (_distances(cosines, hypothesis) for cosines in measures[1:].view(2, -1).tolist())
    return Features(
        bias=1.0,
        log_odds=float(measures[0]),
        new_word_distance=max((middle[at] for at in middle if is_new[at]), default=0.0),
        last_layer_distance=max((last[at] for at in last if not is_mark(words[at])), default=0.0),
        new_words=math.log1p(sum(new and is_content_word(word) for new, word in zip(is_new, words, strict=True))),
    )


def _best_cosines(reading: Reading, layer: int) -> Tensor:
    """Return for each token of the hypothesis its largest cosine to a token of the premise."""
    premise_states = normalize(reading.of_text(reading.layers[layer], 0), dim=1)
    own_states = normalize(reading.of_text(reading.layers[layer], 1), dim=1)
    return (own_states @ premise_states.T).amax(1)


def _distances(cosines: Sequence[float], hypothesis: Vectors) -> dict[int, float]:
    """Return the distance of each word of the hypothesis from the premise, as a mean over the word's tokens."""
    by_word: dict[int, list[float]] = {}
    for word, cosine in zip(hypothesis.encoding.word_ids, cosines, strict=True):
        by_word.setdefault(word, []).append(1 - cosine)
    return {word: sum(distances) / len(distances) for word, distances in by_word.items()}
