"""The default recipes on tiny models, whose answers and verdicts follow a script."""

import math
from dataclasses import dataclass, field

import pytest

import g2lc
from g2lc.meaning.check import MeaningCheck
from g2lc.objectives.sense_checker import SenseChecker
from g2lc.objectives.terms.critic import Critic
from g2lc.objectives.terms.grammar import Grammar
from g2lc.result import MeaningChange
from g2lc.searchers.decoding.sampling import Sample, Sampler
from g2lc.text.sentence import Sentence

DOUBTED = 0.01  # a check's confidence in a text that it does not pass
_FORBIDDING = 10.0  # nats against a token, from which the scripted writer does not take it


@dataclass
class Script:
    """The writer gives the first of its `answers` that fits an opening, and for each sample the next that is unused.

    It prefers each of its tokens to any other by `margin` nats. The critic and the meaning check pass the texts that
    are `good`. The gradient names the words in `suspects`, and the check of the grammar fails the `rough` texts.
    """

    folder: str
    entailment_folder: str
    answers: list[str] = field(default_factory=list)
    good: list[str] = field(default_factory=list)
    margin: float = 10.0
    suspects: list[str] = field(default_factory=list)
    rough: list[str] = field(default_factory=list)
    # What the models were asked.
    prompts: list[str] = field(default_factory=list)
    samplings: list = field(default_factory=list)
    judged: list[str] = field(default_factory=list)
    verified: list[str] = field(default_factory=list)
    proofread: list[str] = field(default_factory=list)
    used: set[str] = field(default_factory=set)

    def editor(self, answers, good, **options):
        """Return an editor with a chat model alone, whose critic then judges every text."""
        self.answers, self.good = answers, good
        config = {"beam": {"width": 2, "words": 6}, "models": {"recognizer": None}, **options.pop("config", {})}
        return g2lc.load(generator=self.folder, config=config, **options)

    def checked_editor(self, answers, good, **options):
        """Return an editor that has an entailment model too, as the default recipes do."""
        return self.editor(answers, good, recognizer=self.entailment_folder, **options)

    def write(self, model, item):
        self.prompts.append(item.prompt)
        self.samplings.append(item)
        for opening in item.openings:
            for text in self.answers:
                tokens = (*model.encode(Sentence(text)).ids, model.end)
                if _fits(tokens, opening) and not (item.temperature and text in self.used):
                    self.used.add(text)
                    item.taken[tokens] += 1
                    (nll,) = model.nll([item.prompt], [Sentence(text)])
                    yield Sample(text, tokens, nll, [_Offers({token: 0.0}, self.margin) for token in tokens])
                    break

    def judge(self, request, text):
        if request.is_own_text(text):
            return 0.0
        self.judged.append(text)
        return 0.0 if text in self.good else -math.log(DOUBTED)

    def confidence(self, rewrite):
        self.verified.append(rewrite.text)
        return 1.0 if rewrite.text in self.good else DOUBTED

    def named_words(self, rewrite):
        changes = []
        for words in self.suspects:
            if words in rewrite.text and words not in rewrite.source:
                changes.append(MeaningChange("added", words, rewrite.text.index(words)))
            elif words in rewrite.source and words not in rewrite.text:
                changes.append(MeaningChange("lost", words, rewrite.source.index(words)))
        return changes

    def roughness(self, pair):
        self.proofread.append(pair[1].text)
        return 99.0 if pair[1].text in self.rough else -math.inf

    def fits(self, doubt):
        self.judged += doubt.options
        return [99 if option in self.good else -99 for option in doubt.options]


class _Offers(dict):
    """The scores in one token's place. Every token that is not listed lies a margin behind."""

    def __init__(self, scores, margin):
        super().__init__(scores)
        self.margin = margin

    def get(self, token, default=None):
        return super().get(token, -self.margin)


def _fits(tokens, opening):
    size = len(opening.tokens)
    if tokens[:size] != opening.tokens:
        return False
    return opening.penalty < _FORBIDDING or tokens[size] not in opening.shunned


@pytest.fixture
def script(hub, monkeypatch):
    own = Script(hub["llama"], hub["bert"])

    def verdicts(critic, pairs):
        return {(request, text): own.judge(request, text.text) for request, text in pairs}

    monkeypatch.setattr(Sampler, "__call__", lambda self, items: [list(own.write(self.model, item)) for item in items])
    monkeypatch.setattr(Critic, "verdicts", verdicts)
    monkeypatch.setattr(MeaningCheck, "confidences", lambda self, rewrites: list(map(own.confidence, rewrites)))
    monkeypatch.setattr(MeaningCheck, "suspects", lambda self, rewrites: list(map(own.named_words, rewrites)))
    monkeypatch.setattr(Grammar, "roughness", lambda self, pairs: list(map(own.roughness, pairs)))
    monkeypatch.setattr(SenseChecker, "scores", lambda self, doubts: list(map(own.fits, doubts)))
    return own
