"""The meaning check, which `verify` and the default search share."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

from g2lc.meaning.entailment import Entailment
from g2lc.meaning.facts import changed_facts
from g2lc.meaning.omissions import omissions
from g2lc.meaning.rewrite import Claim, Rewrite, claims_of, is_content_word, unshared_words
from g2lc.meaning.spans import relocated, word_span
from g2lc.models.batch_cache import Recent
from g2lc.models.classifier import Classifier
from g2lc.result import MeaningChange, Verification
from g2lc.text.sentence import is_mark

_AFTER_A_CHANGED_FACT = 0.5  # of the confidence, that is left where an exact check fails
_LEAST_SHARE = 0.5  # of a claim's largest gradient, that a word needs to be named too
_WORDS_NAMED = 3  # for each claim
_CLAIMS_EXPLAINED = 8  # of one rewrite, the most doubtful first
_REMEMBERED_CHARACTERS = 100_000  # of the rewrites that a search has had scored

_Scored = list[tuple[float, Claim]]


class MeaningCheck:
    """Judges rewrites with an entailment model. One passes if its confidence reaches the `threshold`."""

    def __init__(self, model: Classifier, threshold: float, label: str | None = None) -> None:
        self.entailment = Entailment(model, label)
        self.threshold = threshold
        self._recent = Recent[Rewrite, _Scored]()

    def verify(self, rewrites: Sequence[Rewrite]) -> list[Verification]:
        """Return the verdict on each rewrite, with the words that it lost or added."""
        verdicts = []
        for rewrite, scored in zip(rewrites, self._score(rewrites), strict=True):
            confidence = _confidence(rewrite, scored)
            facts = [fact.change for fact in changed_facts(rewrite)]
            changes = list(facts)
            if confidence < self.threshold:
                changes += self._suspects(scored)
            faithful = confidence >= self.threshold and not facts
            if faithful and rewrite.allow_omissions:
                changes = omissions(rewrite.source, rewrite.text)
            if facts:
                confidence *= _AFTER_A_CHANGED_FACT
            verdicts.append(Verification(faithful, confidence, tuple(_without_overlaps(changes))))
        return verdicts

    def confidences(self, rewrites: Sequence[Rewrite]) -> list[float]:
        """Return the model's probability that each rewrite keeps the meaning. This takes no gradient."""
        return list(map(_confidence, rewrites, self._score_once(rewrites)))

    def suspects(self, rewrites: Sequence[Rewrite]) -> list[list[MeaningChange]]:
        """Return the words that the gradient names in each rewrite, the most suspect first."""
        return [self._suspects(scored) for scored in self._score_once(rewrites)]

    def _score_once(self, rewrites: Sequence[Rewrite]) -> list[_Scored]:
        """Score the rewrites that were not scored lately. A search asks for a draft's suspects after its confidence."""
        return self._recent.get(rewrites, self._score, _REMEMBERED_CHARACTERS, _characters)

    def _score(self, rewrites: Sequence[Rewrite]) -> list[_Scored]:
        claims = [claims_of(rewrite) for rewrite in rewrites]
        probabilities = iter(self.entailment.probabilities([claim for own in claims for claim in own]))
        return [list(zip(islice(probabilities, len(own)), own, strict=True)) for own in claims]

    def _suspects(self, scored: _Scored) -> list[MeaningChange]:
        """Name words in the most doubtful claim, and in any other that is doubtful enough to share the blame."""
        ranked = sorted(scored, key=lambda pair: pair[0])[:_CLAIMS_EXPLAINED]
        doubtful = ranked[:1] + [pair for pair in ranked[1:] if pair[0] < math.sqrt(self.threshold)]
        saliencies = self.entailment.saliencies([claim for _, claim in doubtful])
        weighted = []
        for (probability, claim), saliency in zip(doubtful, saliencies, strict=True):
            weighted += [((1 - probability) * share, change) for share, change in _named_words(claim, saliency)]
        return [change for _, change in sorted(weighted, key=lambda pair: -pair[0])]


def _characters(rewrite: Rewrite, scored: _Scored) -> int:
    return len(rewrite.source) + len(rewrite.text)


def _confidence(rewrite: Rewrite, scored: _Scored) -> float:
    """Return the probability that nothing is added times that nothing is lost, each by its weakest sentence.

    Where omissions are allowed, the first counts twice, so that one threshold serves for both kinds of rewrite.
    """
    weakest = {"added": 1.0, "lost": 1.0}
    for probability, claim in scored:
        weakest[claim.kind] = min(weakest[claim.kind], probability)
    return weakest["added"] * weakest["added" if rewrite.allow_omissions else "lost"]


def _named_words(claim: Claim, saliency: Sequence[float]) -> Iterator[tuple[float, MeaningChange]]:
    """Yield the spans with the largest gradients, each with its share of the largest.

    Only words that the premise lacks can be named, unless it has them all, as where two have changed places.
    """
    words = claim.hypothesis.bare
    candidates = [at for at, is_new in enumerate(unshared_words(claim.hypothesis, claim.premise)) if is_new]
    candidates = candidates or [at for at, word in enumerate(words) if not is_mark(word)]
    candidates.sort(key=lambda at: -saliency[at])
    if not candidates:
        return
    largest = saliency[candidates[0]] or 1.0
    others = [at for at in candidates[1:] if saliency[at] >= _LEAST_SHARE * largest]
    named = [candidates[0], *others][:_WORDS_NAMED]
    taken: set[int] = set()
    for at in named:
        if at in taken:
            continue
        first, last = at, at
        while first - 1 in others and is_content_word(words[first - 1]):
            first -= 1
        while last + 1 in others and is_content_word(words[last + 1]):
            last += 1
        taken.update(range(first, last + 1))
        start, stop = word_span(claim.hypothesis, first, last + 1)
        change = MeaningChange(claim.kind, claim.hypothesis.text[start:stop], start)
        if placed := relocated(change, claim.hypothesis.text, claim.written):
            yield saliency[at] / largest, MeaningChange(claim.kind, placed.text, claim.start + placed.start)


def _without_overlaps(changes: Sequence[MeaningChange]) -> list[MeaningChange]:
    kept: list[MeaningChange] = []
    for change in changes:
        same_kind = (other for other in kept if other.kind == change.kind)
        if not any(change.start < other.end and other.start < change.end for other in same_kind):
            kept.append(change)
    return kept
