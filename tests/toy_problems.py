"""Search problems so small that every sentence can be listed."""

from contextlib import suppress
from itertools import product

import torch

from g2lc.constraints.columns import read_fields
from g2lc.constraints.draft_rules import DraftRules, Style
from g2lc.constraints.initial_draft import initial_draft
from g2lc.engine.reading import RequestReader
from g2lc.errors import RequestError
from g2lc.models.networks.lstm import LstmNetwork, LstmShape
from g2lc.models.trained.folder import SavedModel
from g2lc.models.trained.language_models import LstmModel
from g2lc.models.vocabulary import SPECIALS, Vocabulary
from g2lc.objectives.objective import Objective, Weighted
from g2lc.objectives.terms.likelihood import Likelihood
from g2lc.objectives.terms.surface import Length
from g2lc.request import Request
from g2lc.searchers.chains.walk import Site, Walk
from g2lc.searchers.chains.word_table import WordTable
from g2lc.searchers.core.batching import run_together
from g2lc.searchers.core.problem import Problem
from g2lc.tasks.plan import Segment
from g2lc.text.sentence import Sentence

WORDS = ["ant", "bee", "cow"]


def toy_objective(seed, spread):
    """An untrained LSTM over three words: few enough sentences to list them all."""
    torch.manual_seed(seed)
    vocabulary = Vocabulary([*SPECIALS, ".", *WORDS])
    network = LstmNetwork(len(vocabulary), LstmShape(width=8, bands=(4,)))
    torch.nn.init.normal_(network.embedding.weight, std=spread)
    fluency = Likelihood(LstmModel("toy", network.eval().requires_grad_(False), SavedModel("lm", {}, vocabulary, {})))
    return Objective([Weighted("fluency", 1.0, fluency), Weighted("length", 1.5, Length(4))])


def toy_problem(objective, seed=0, **fields):
    rules = DraftRules(Request(**read_fields(fields)), Style(endings=(".",)))
    return Problem(Segment(rules, initial_draft(rules)), objective, seed)


def enumerated(problem):
    longest = problem.request.max_words
    drafts = [Sentence(" ".join(words) + ".") for n in range(1, longest + 1) for words in product(WORDS, repeat=n)]
    drafts = list(filter(problem.rules.allows, drafts))
    return dict(zip(drafts, run_together([problem.losses(drafts)])[0], strict=True))


def walk_of(problem, text=None, table=None):
    """A chain editor's walk that stands at this draft, or at the problem's start."""
    draft = problem.start if text is None else Sentence(text)
    run_together([problem.loss(draft)])
    return Walk(problem, WordTable() if table is None else table, draft)


def walks_of(editor, task, rows):
    """A walk at the start of each row's first sentence, as the engine would make it. Refused rows are left out."""
    engine, table, walks = editor.session.engine(task), WordTable(), []
    reader = RequestReader(engine.recipe, {})
    for row in rows:
        with suppress(RequestError):
            for segment in engine.plan(reader.read(row, ())).segments[:1]:
                walks.append(walk_of(Problem(segment, engine.objective, 0), table=table))
    return walks


def sites_of(walk):
    """Every gap and every word at which the walk's sentence may be edited."""
    state = walk.current
    gaps = [Site(state, at, at) for at in range(state.span.start, state.span.stop + 1)]
    return gaps + [Site(state, at, at + 1) for at in state.span]
