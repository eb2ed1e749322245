"""The batched chain editors against the text that they stand for, brute force and an enumerated target."""

import gc
import math
import weakref
from collections import Counter
from dataclasses import dataclass

import pytest
import torch
from conftest import NOUNS, QUICK
from random_requests import odd, requests
from toy_problems import enumerated, sites_of, toy_objective, toy_problem, walk_of, walks_of

import g2lc
from g2lc.models.branches import Branches
from g2lc.models.language_model import Gap
from g2lc.models.loader import ModelLoader
from g2lc.models.prompt import Prompt
from g2lc.searchers.baselines.cgmh import Cgmh
from g2lc.searchers.chains import chain, scoring, walk
from g2lc.searchers.chains.drafts import Drafts
from g2lc.searchers.chains.fillings import allows_deletion
from g2lc.searchers.chains.scoring import exact_losses
from g2lc.searchers.chains.shortlists import shortlists
from g2lc.searchers.chains.tensors import lengths_of, padded_ids, sample
from g2lc.searchers.chains.walk import Site
from g2lc.searchers.core.batching import run_together
from g2lc.searchers.paper.algorithm import PaperEditor
from g2lc.searchers.registry import METHODS

CHAINS = ["g2lc-paper", "cgmh", "cgmh-authors", "upsa"]
ODD_WORDS = ["the", "dog", "Dogs", ",", "!", "U.S.", "Inc", "J", "Mr.", "cat's", "$5", "Zyloprax", '"', "'s", "a lot"]
ROWS = [["dog"], ["river", "sees"], ["old", "night", "buys", "cat"], ["New York", "Zyloprax"], ["tiger", "U.S."]]


def steps_of(result):
    return [(step.action, step.position, step.sentence, step.refusal, step.evaluations) for step in result.trace]


@pytest.mark.parametrize("shortlist", [3, 2])
def test_cgmh_visits_sentences_as_often_as_the_target_says(shortlist):
    """With a shortlist of 2, some moves have no way back, and some sentences are out of reach."""
    objective = toy_objective(1, spread=0.25)
    fields = {"keywords": ["cow"], "max_words": 3}
    counts = Counter()

    @dataclass(frozen=True, kw_only=True)
    class Counting(Cgmh):
        def result(self, walk):
            counts.update(state.draft for state in walk.samples[100:])
            return walk.current

    sampler = Counting(steps=900, shortlist=shortlist, beam=None)
    run_together([sampler.search(toy_problem(objective, seed, **fields)) for seed in range(50)])
    losses = enumerated(toy_problem(objective, **fields))
    assert set(counts) == set(losses) if shortlist == 3 else len(counts) > len(losses) / 2
    mass = sum(math.exp(-losses[draft]) for draft in counts)
    distance = sum(abs(n / counts.total() - math.exp(-losses[draft]) / mass) for draft, n in counts.items()) / 2
    assert distance < 0.035


def test_a_column_is_drawn_by_its_probability():
    draws = (torch.arange(1000, dtype=torch.double) + 0.5) / 1000
    columns = sample(torch.tensor([[0.0, 0.2, 0.0, 0.8, 0.0]], dtype=torch.double).expand(1000, -1), draws)
    assert Counter(columns.tolist()) == {1: 200, 3: 800}


@pytest.mark.parametrize("kind", ["lstm", "gpt2", "t5", "pointer"])
@pytest.mark.parametrize("share", [True, False])
def test_trunks_and_branches_give_the_features_of_whole_sequences(lm, generator, hub, kind, share):
    loader = ModelLoader()
    if kind in ("lstm", "gpt2"):
        model = loader.language_model(lm if kind == "lstm" else hub[kind])
    else:
        model = loader.generator(generator if kind == "pointer" else hub[kind], Prompt("{source}"))
    generator = torch.Generator().manual_seed(0)
    sequences, groups, prompts = [], [], []
    for group in range(12):
        prompt = f"The dog sees {group % 3} cats."
        trunk = [model.start(prompt), *torch.randint(4, 30, (group % 5,), generator=generator).tolist()]
        for length in torch.randint(0, 7, (1 + group % 7,), generator=generator).tolist():
            sequences.append(trunk + torch.randint(4, 30, (length,), generator=generator).tolist())
            groups.append(group)
            prompts.append(prompt)
    branches = Branches(padded_ids(sequences, 0), lengths_of(sequences), torch.tensor(groups), share)
    features = model.branch_reader(prompts, branches)(model.embedding(branches.tokens[branches.trunk_size :]))
    assert (len(features) < 0.75 * sum(map(len, sequences))) == share
    for index in range(0, len(sequences), 3):
        ids = sequences[index]
        alone = model.decoder([prompts[index]]).extend(
            [0] * len(ids), list(range(-1, len(ids) - 1)), model.embedding(torch.tensor(ids))
        )
        assert torch.allclose(
            model.log_probs(features[branches.last[index], None]), model.log_probs(alone[-1:]), atol=1e-3
        )


@pytest.mark.parametrize(("task", "kind"), [("keywords", None), ("keywords", odd), ("paraphrase", None)])
def test_the_losses_on_word_ids_are_those_of_the_text(lm, task, kind, monkeypatch):
    monkeypatch.setattr(scoring, "words_in_a_pass", lambda model: 3000)
    terms = {"repetition": {"weight": 4, "words": 0.5}, "fluency": {"weight": 1, "for_questions": 2}}
    editor = g2lc.load(lm=lm, config={"terms": terms})
    rows = requests(25, task, *filter(None, [kind]), sources=task == "paraphrase")
    rows += [{"source": "The dog, the dog sees the dogs.", "keywords": ["dog", "the dog", "the dog"]}]
    rows += [{"source": "It is. The dog sees it.", "keywords": ["dog"], "prefix": "It is."}]
    sites = [site for one in walks_of(editor, task, rows) for site in sites_of(one)]
    deletions = [site for site in sites if site.stop > site.start and len(site.state.draft) > 1]
    regular = 0
    for drafts in (Drafts.of_each(sites, [ODD_WORDS] * len(sites)), Drafts.of(deletions, [""] * len(deletions))):
        pairs = list(zip(drafts.requests, drafts.sentences, strict=True))
        by_text = torch.tensor([term.losses(pairs) for term in editor.session.engine(task).objective.terms]).sum(0)
        assert exact_losses(drafts).tolist() == pytest.approx(by_text.tolist(), abs=3e-3)
        regular += len(drafts) - len(drafts.irregular)
    assert regular > 50


@pytest.mark.parametrize("task", ["keywords", "paraphrase", "correct"])
def test_the_screen_allows_what_the_rules_allow(lm, task):
    rows = requests(60, f"screen {task}", sources=task != "keywords")
    rows += [{"source": "The dog sees a cat.", "keywords": ["dog"], "max_chars": 21}]
    checked = missed = 0
    for one in walks_of(g2lc.load(lm=lm), task, rows):
        words = list(dict.fromkeys(["the", "a", "very", "good", "York", "cats", ",", "Mr.", *one.problem.own_words]))
        allows = one.problem.rules.allows
        for site in sites_of(one):
            truly = {word for word in words if allows(site.edited(word))}
            screened = set(one.screen.allowed_words(site.state.draft, site.state.span, site.start, site.stop, words))
            assert truly <= screened, (one.problem.request, site[1:], site.state.draft)
            assert site.stop == site.start or allows_deletion(site) == allows(site.edited(""))
            checked += len(words)
            missed += len(screened - truly)
    assert missed < checked / 200  # the check of an edit that is taken finds these


def test_a_shortlist_is_the_models_likeliest_words_and_the_rows_own(lm):
    editor = g2lc.load(lm=lm)
    for one in walks_of(editor, "keywords", [{"keywords": row} for row in ROWS[:3]]):
        gaps = [site for site in sites_of(one) if site.start == site.stop]
        for site, words in zip(gaps, shortlists(gaps, 5), strict=True):
            (offered,) = run_together([one.problem.next_words([Gap(site.state.draft, site.start, 5)])])[0]
            wanted = {
                word for word in (*offered, *one.problem.own_words) if one.problem.rules.allows(site.edited(word))
            }
            assert set(words) == wanted


def test_cgmh_runs_on_a_shortlist_from_both_directions(lm, backward_lm):
    both = g2lc.load(lm=lm, backward_lm=backward_lm, method="cgmh", steps=60, config=QUICK)
    problem = toy_problem(both.session.engine("keywords").objective, keywords=["York"])
    assert shortlists([Site(walk_of(problem, "a dog sees a cat in York.").current, 6, 6)], 1) == [["New", "York"]]
    result = both.keywords(["York"], trace=True)
    assert result.loss < result.trace[0].loss


@pytest.mark.parametrize("method", CHAINS)
def test_one_call_takes_a_step_for_all_rows_and_no_row_depends_on_the_others(lm, method, monkeypatch):
    editor = g2lc.load(lm=lm, method=method, steps=12)
    alone = [steps_of(editor.keywords(row, trace=True)) for row in ROWS]
    sizes = []
    step = METHODS[method].step
    monkeypatch.setattr(METHODS[method], "step", lambda self, walks: sizes.append(len(walks)) or step(self, walks))
    assert [steps_of(result) for result in editor.run("keywords", ROWS, trace=True)] == alone
    assert sizes == [len(ROWS)] * 12


@pytest.mark.parametrize("method", CHAINS)
def test_neither_memory_nor_the_trace_nor_a_full_device_changes_a_walk(lm, method, monkeypatch):
    editor = g2lc.load(lm=lm, method=method, steps=20, config=QUICK)
    results = list(editor.run("keywords", ROWS, trace=True))
    untraced = list(editor.run("keywords", ROWS))
    assert [(r.output, r.evaluations) for r in untraced] == [(r.output, r.evaluations) for r in results]
    step = METHODS[method].step

    def failing(self, walks):
        moves = step(self, walks)
        if len(walks) > 3:
            raise torch.OutOfMemoryError
        return moves

    monkeypatch.setattr(walk, "_STEPS_REMEMBERED", 1)
    monkeypatch.setattr(METHODS[method], "step", failing)
    assert list(map(steps_of, editor.run("keywords", ROWS, trace=True))) == list(map(steps_of, results))


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        *((method, {}) for method in CHAINS),
        ("cgmh-authors", {"rule": "likeliest"}),
        ("g2lc-paper", {"positions": "random"}),
    ],
)
@pytest.mark.parametrize(
    "row", [{"keywords": ["dog", "cat"], "max_chars": 8}, {"prefix": "A", "suffix": "dog.", "max_chars": 6}]
)
def test_a_chain_stops_when_no_edit_is_possible(lm, method, settings, row):
    editor = g2lc.load(lm=lm, method=method, steps=100_000, config={"methods": {method: settings}})
    (result,) = editor.run("keywords", [row], trace=True)
    assert result.output and len(result.trace) < 100 and not any(step.accepted for step in result.trace[1:])


@pytest.mark.parametrize("method", CHAINS)
def test_a_chain_stops_when_it_only_goes_round(lm, method, monkeypatch):
    monkeypatch.setattr(chain, "IDLE_STEPS", 40)
    editor = g2lc.load(lm=lm, method=method, steps=100_000)
    sentences = [step.sentence for step in editor.keywords([["dog", "cat"]], max_words=1, trace=True).trace]
    assert len(sentences) < 100 and len(set(sentences)) > 1


def test_each_refusal_of_cgmh_is_true(lm):
    editor = g2lc.load(lm=lm, method="cgmh", steps=120, config={"methods": {"cgmh": {"shortlist": 4}}})
    seen = Counter()
    rows = [{"keywords": ["river", noun]} for noun in NOUNS[:12]]
    for result in editor.run("keywords", rows, trace=True):
        for step in result.trace[1:]:
            seen[step.refusal] += 1
            assert step.accepted == (step.refusal is None)
            assert (step.proposal == step.sentence) == (step.refusal in (None, "same_word"))
            if step.refusal == "chance":
                assert step.action != "replace" and "river" in step.proposal.lower() and step.proposal_loss > 0
            if step.refusal == "no_reverse":
                assert step.action != "insert"
    assert all(seen[refusal] > 5 for refusal in (None, "rules", "no_reverse", "same_word", "chance")), seen


def test_a_finished_walk_is_freed_without_the_garbage_collector(lm, monkeypatch):
    walks = []
    result = PaperEditor.result
    monkeypatch.setattr(PaperEditor, "result", lambda self, one: walks.append(weakref.ref(one)) or result(self, one))
    editor = g2lc.load(lm=lm, method="g2lc-paper", steps=5)
    editor.keywords(["dog"])  # the first optimiser of a process keeps a traceback of its imports
    gc.disable()
    try:
        list(editor.run("keywords", ROWS))
        assert [one() for one in walks[1:]] == [None] * len(ROWS)
    finally:
        gc.enable()


def test_a_small_lstm_takes_many_rows_at_once_unless_the_user_says(lm, hub):
    def batch(**options):
        return g2lc.load(method="cgmh", **options).session.engine("keywords").batch

    assert (batch(lm=lm), batch(lm=lm, config={"batch": 3}), batch(lm=hub["gpt2"])) == (512, 3, 64)
