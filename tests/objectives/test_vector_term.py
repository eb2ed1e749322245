"""A differentiable term from outside the package: its loss, its gradient, and the edits that follow from them."""

import json
import math
import shutil
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import pytest
import torch
from conftest import NOUNS, ROOT, VERBS
from faked_gpu import FakedGpu, fake_cuda
from toy_problems import toy_problem, walk_of

import g2lc
from g2lc.cli.main import main
from g2lc.models import hardware
from g2lc.models.loader import ModelLoader
from g2lc.objectives.objective import Slot
from g2lc.objectives.registry import assemble
from g2lc.searchers.chains.walk import Site
from g2lc.searchers.paper.loss import PaperLoss

EXAMPLE = f"{ROOT}/examples/away_from.py:AwayFrom"
SOURCE = "The doctor finds a tiger in my forest."
REQUEST = g2lc.Request(SOURCE)


class Bumpy(g2lc.VectorTerm):
    """A smooth loss whose gradient differs at every word."""

    def vector_losses(self, requests, sentences):
        return torch.stack([(vectors.double().sin().square().sum(1) ** 2).sum() for vectors in sentences])


@dataclass(frozen=True)
class Swap(g2lc.VectorTerm):
    """On a table of its own: it charges one word, and rewards another."""

    bad: str
    good: str = ""
    model: str = "a name that the objective must not take for its own"

    def word_vectors(self, words):
        return torch.tensor([[word == self.bad, word == self.good] for word in words], dtype=torch.float32)

    def vector_losses(self, requests, sentences):
        return [
            vectors[:, 0].square().sum() - vectors[:, 1].sum().clamp(max=1) * bool(self.good) for vectors in sentences
        ]


def objective_of(model, **term):
    return assemble({"fluency": {}, "own": term}, {"lm": model}, ModelLoader())


@pytest.mark.parametrize("name", ["lstm", "gpt2"])
def test_the_gradient_that_picks_places_is_the_finite_difference_of_the_users_loss(name, lm, hub):
    model = hub.get(name, lm)
    objective, plain = objective_of(model, kind=Bumpy, weight=3), objective_of(model, kind=Bumpy, weight=0)
    term, sentence = objective.terms[1].term.own, g2lc.Sentence("The doctor finds a Zyloprax, too.")
    vectors = term.word_vectors(sentence.bare).double()
    nudges = 1e-5 * torch.eye(vectors.numel(), dtype=torch.double).view(-1, *vectors.shape)
    slopes = term.vector_losses((), vectors + nudges) - term.vector_losses((), vectors - nudges)
    norms = slopes.view_as(vectors).norm(dim=1)

    (both,), (fluency,) = (one.saliency([(REQUEST, sentence)]) for one in (objective, plain))
    found = torch.tensor(both.gradient) - torch.tensor(fluency.gradient)
    assert found.tolist() == pytest.approx((3 * norms / norms.mean()).tolist(), abs=1e-3)
    expected = term.vector_losses((), [vectors]).item()
    assert objective.terms[1].losses([(REQUEST, sentence)]) == pytest.approx([3 * expected], rel=1e-5)
    assert term.losses([REQUEST], [sentence]) == pytest.approx([expected], rel=1e-5)


def test_the_estimate_of_a_candidate_is_exact_for_a_linear_term(lm):
    class Linear(g2lc.VectorTerm):
        def vector_losses(self, requests, sentences):
            return [0.1 * vectors[:, 0].sum() for vectors in sentences]

    objective, plain = objective_of(lm, kind=Linear, weight=5), objective_of(lm, kind=Linear, weight=0)
    slot = Slot(g2lc.Sentence("The word sees a cat."), 1, NOUNS[:4], [0.4, 0.3, 0.2, 0.1])
    both, fluency = (torch.tensor(one.estimates([(REQUEST, slot)])[0])[:, 1] for one in (objective, plain))
    exact = torch.tensor(objective.terms[1].losses([(REQUEST, slot.sentence.splice(1, 2, [w])) for w in slot.words]))
    assert exact.std() > 0.01
    assert (both - fluency).tolist() == pytest.approx((exact - exact.mean()).tolist(), abs=1e-4)


@pytest.mark.parametrize("quick", [False, True])
def test_the_papers_loss_counts_it_once_and_has_its_finite_difference(quick, lm):
    kind = type("Own", (Bumpy,), {"quick": quick})
    losses = []
    for weight in (0, 0.5):
        objective = objective_of(lm, kind=kind, weight=weight)
        objective.proposal_term.model.network.double()
        state = walk_of(toy_problem(objective, keywords=["tiger"]), "the tiger sees a cat.").current
        ((_, part),) = PaperLoss(objective, 1.0, 1.0, 0.3).of_edits([Site(state, 4, 5), Site(state, 3, 4)], [NOUNS, []])
        losses.append(part(part.first_vectors())[1].item())
    assert torch.autograd.gradcheck(part, part.first_vectors().requires_grad_(), eps=1e-3, rtol=1e-2, atol=1e-2)
    (expected,) = objective.terms[1].losses([(REQUEST, g2lc.Sentence("The tiger sees cat."))])
    assert losses[1] - losses[0] == pytest.approx(expected, rel=1e-3)


def first_step(lm, method, settings, **term):
    terms = {"dropped": None, "overlap": None, "edits": None, "own": {"kind": Swap, **term}}
    config = {"keep": [], "terms": terms, "methods": {method: {"steps": 1, **settings}}}
    return g2lc.load(lm=lm, method=method, config=config).paraphrase(SOURCE, trace=True).trace[1]


@pytest.mark.parametrize("method, settings", [("g2lc", {"places": 1, "by_surprise": 0}), ("g2lc-paper", {})])
def test_the_word_that_it_charges_is_the_place_that_gets_edited(method, settings, lm):
    for place, word in enumerate(SOURCE.rstrip(".").split()):
        assert first_step(lm, method, settings, bad=word, weight=20).places == (place,)


def test_its_gradient_picks_the_new_word_of_g2lc(lm):
    """Only three words of a shortlist are scored, so without the gradient most nouns are never tried."""

    def gets(noun, probes):
        settings = {"places": 1, "by_surprise": 0, "probes": probes}
        return noun in first_step(lm, "g2lc", settings, bad="tiger", good=noun, weight=50).sentence

    nouns = ["dog", "cat", "river", "artist", "party", "coffee", "night", "umbrella"]
    assert all(gets(noun, probes=2) for noun in nouns)
    assert sum(gets(noun, probes=0) for noun in nouns) <= 3


def test_the_example_keeps_a_text_off_its_subject(lm, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    arguments = ["keywords", "dog", "river", "--lm", lm, "--json"]
    assert main(arguments) == 0
    subject = sorted(set(g2lc.Sentence(json.loads(capsys.readouterr().out)["output"]).wording) & set(VERBS))
    recipe = {"base": "examples/away_from.yaml", "terms": {"peaceful": {"words": subject, "free": 0.9, "weight": 200}}}
    Path("mine.yaml").write_text(json.dumps(recipe))
    arguments += ["--config", "mine.yaml", "--output", "out.jsonl"]
    assert main(arguments) == 0
    row = json.loads(Path("out.jsonl").read_text())
    assert not any(verb in row["output"] for verb in subject) and any(verb in row["output"] for verb in VERBS)
    code = Path("examples/away_from.py")
    code.write_text(code.read_text().replace("0.4", "0.5"))
    assert main(arguments) == 2  # it is another term now


def test_under_a_chat_model_it_ranks_the_drafts(script):
    answers = ["The dog sees a tiger in the old forest.", "The dog sees a river in the old forest."]
    for bad, other in (("tiger", answers[1]), ("river", answers[0])):
        script.used.clear()
        config = {"terms": {"own": {"kind": Swap, "bad": bad, "weight": 500}}}
        assert script.editor(answers, answers, config=config).keywords("dog").output == other


def test_it_ranks_a_rows_drafts_and_those_of_a_writer_that_gives_only_text(hub):
    drafts = ["The dog sees a tiger in the old forest.", "The dog sees a river in the old forest."]
    for word, other in (("tiger", drafts[1]), ("river", drafts[0])):
        config = {"terms": {"own": {"kind": EXAMPLE, "words": [word], "free": 0.9, "weight": 5000}}}
        assert g2lc.load(config=config).keywords("dog", drafts=drafts).output == other
        answers = cycle(drafts)
        own_table = {"terms": {"own": {"kind": Swap, "bad": word, "weight": 500}}}
        editor = g2lc.load(generator=lambda messages, answers=answers: next(answers), config=own_table)
        assert editor.keywords("dog").output == other
    with pytest.raises(g2lc.ConfigError, match="override `word_vectors`"):
        g2lc.load(generator=lambda messages: "A dog.", config=config).keywords("dog")


@pytest.mark.filterwarnings("ignore:.*without cuDNN")
@pytest.mark.parametrize("method", ["g2lc", "g2lc-paper"])
def test_it_stays_on_the_cpu_when_the_models_are_on_a_gpu(method, lm, monkeypatch):
    config = {"terms": {"near": {"kind": EXAMPLE, "words": ["tiger"]}, "own": {"kind": Swap, "bad": "my"}}}
    expected = g2lc.load(lm=lm, method=method, steps=2, config=config, accelerator="cpu").paraphrase(SOURCE)
    with FakedGpu():
        fake_cuda(monkeypatch)
        editor = g2lc.load(lm=lm, method=method, steps=2, config=config)
        assert editor.session.engine("paraphrase").objective.proposal_term.model.device.type == "cuda"
        assert editor.paraphrase(SOURCE).output == expected.output
    hardware._fault_of.cache_clear()


MISTAKES = {
    r"gave a tensor of the shape \[\] for": lambda sentences: sum(vectors.sum() for vectors in sentences),
    r"gave a list that starts with a tensor of the shape \[32\]": lambda sentences: [v.sum(0) for v in sentences],
    "gave a list that starts with a value of the type float": lambda sentences: [v.sum().item() for v in sentences],
    "gave a value of the type NoneType": lambda sentences: None,
    "gave the loss nan": lambda sentences: [vectors.sum() * math.nan for vectors in sentences],
    "has no gradient": lambda sentences: [vectors.detach().sum() for vectors in sentences],
    "has no gradient: compute": lambda sentences: torch.ones(len(sentences), requires_grad=True),
    "has a gradient that is not finite": lambda sentences: [(0 * vectors).sum().sqrt() for vectors in sentences],
    r"failed: RuntimeError at test_vector_term.py:\d+: size": lambda sentences: sentences[0] @ torch.ones(5),
}


@pytest.mark.parametrize("method", ["g2lc", "g2lc-paper"])
@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_names_the_term(message, method, lm):
    class Wrong(g2lc.VectorTerm):
        def vector_losses(self, requests, sentences):
            return MISTAKES[message](sentences)

    with pytest.raises(g2lc.ModelError, match=f"the term 'own' {message}"):
        g2lc.load(lm=lm, method=method, config={"terms": {"own": {"kind": Wrong}}}).paraphrase(SOURCE)


def test_a_wrong_table_or_setting_is_refused(lm):
    class Flat(Bumpy):
        def word_vectors(self, words):
            return torch.zeros(len(words))

    with pytest.raises(g2lc.ModelError, match=r"must give \[words, width\]"):
        g2lc.load(lm=lm, config={"terms": {"own": {"kind": Flat}}}).paraphrase(SOURCE)
    with pytest.raises(g2lc.ModelError, match=r"ValueError at away_from.py:\d+: word_vectors takes a list"):
        objective_of(lm, kind=EXAMPLE, words=[])
    with pytest.raises(g2lc.ConfigError, match=r"'terms\.own\.words' is missing"):
        objective_of(lm, kind=EXAMPLE)
