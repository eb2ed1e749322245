"""The default recipes on a tiny chat model, whose answers and verdicts follow a script."""

import math
from dataclasses import dataclass, field

import pytest

import g2lc
from g2lc.objectives.arbiter import Arbiter
from g2lc.objectives.terms.critic import Critic
from g2lc.searchers.decoding.sampling import Sample, Sampler
from g2lc.text.sentence import Sentence


@dataclass
class Script:
    """The writer gives the first of its `answers` that fits an opening, and for each sample the next that is unused.

    The critic passes those that are `good`.
    """

    folder: str
    answers: list[str] = field(default_factory=list)
    good: list[str] = field(default_factory=list)
    judged: list[str] = field(default_factory=list)
    prompts: list[str] = field(default_factory=list)
    used: set[str] = field(default_factory=set)

    def editor(self, answers, good, **options):
        self.answers, self.good = answers, good
        config = {"beam": {"width": 2, "words": 6}, **options.pop("config", {})}
        return g2lc.load(generator=self.folder, config=config, **options)

    def write(self, model, item):
        self.prompts.append(item.prompt)
        for opening in item.openings:
            for text in self.answers:
                ids, size = model.encode(Sentence(text)).ids, len(opening.tokens)
                fits = ids[:size] == opening.tokens and ids[size : size + 1] != (opening.barred,)
                if fits and not (item.temperature and text in self.used):
                    self.used.add(text)
                    yield Sample(text, (), 0.0)
                    break

    def judge(self, request, text):
        if request.is_own_text(text):
            return 0.0
        self.judged.append(text)
        return 0.0 if text in self.good else -math.log(0.01)

    def fits(self, doubt):
        self.judged += doubt.options
        return [99 if option in self.good else -99 for option in doubt.options]


@pytest.fixture
def script(hub, monkeypatch):
    own = Script(hub["llama"])
    monkeypatch.setattr(Sampler, "__call__", lambda self, items: [list(own.write(self.model, item)) for item in items])
    monkeypatch.setattr(Critic, "losses", lambda self, asked, texts: list(map(own.judge, asked, map(str, texts))))
    monkeypatch.setattr(Arbiter, "scores", lambda self, doubts: list(map(own.fits, doubts)))
    return own
