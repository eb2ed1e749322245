"""Asking the writer for drafts: the one way from a problem to the sampler, and from its samples back to drafts."""

import re
from collections.abc import Sequence
from functools import partial

from g2lc.constraints.draft_rules import DraftRules
from g2lc.constraints.request import Request
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.open_policy import longest_answer
from g2lc.searchers.decoding.policy import trigrams
from g2lc.searchers.decoding.sampling import Opening, Sampler, Sampling
from g2lc.text.english.inflection import uncapitalised
from g2lc.text.sentence import STOPS, Sentence

TEMPERATURE = 0.4  # low, since the samples shun each other's words as well
_SPARE_TOKENS = 40
_FRESH = 2.0  # nats against each run of three tokens from the source, at a novelty of 1
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')


def opening(problem: Problem, text: str, instead_of: str = "") -> Opening:
    """The start of a draft as the writer's tokens. The word `instead_of` may not come next."""
    model, surface = problem.objective.proposal_term.model, problem.rules.surface_form
    tokens = model.encode(Sentence(surface(text))).ids
    longer = model.encode(Sentence(surface(text + instead_of))).ids
    return Opening(tokens, longer[len(tokens)] if len(longer) > len(tokens) else None)


async def write(
    problem: Problem, openings: Sequence[Opening], temperature: float = 0.0, told: Request | None = None
) -> list[Sentence]:
    """The writer's drafts from these openings. They hold no banned word, but may break other rules.

    The writer may be `told` another request than the problem's. Later samples shun the ways that earlier ones took.
    """
    term, rules, request = problem.objective.proposal_term, problem.rules, problem.request
    model, prompt, source = term.model, term.prompt(told or request), term.model.encode(request.sentence).ids
    model.check_prompt(prompt)
    longest = 2 * len(model.encode(problem.start).ids) + _SPARE_TOKENS
    if rules.style.open_ended:
        longest = longest_answer(problem, model)
    longest = min(longest, model.max_new_tokens(prompt) - 1)
    sampling = Sampling(
        prompt, openings, longest, temperature, problem.random.getrandbits(48), partial(_rules_out, rules),
        one_line=not rules.style.open_ended or request.max_sentences == 1,
        guesser=problem.guesser,
        stale=trigrams(source),
        fresh=_FRESH * max(0.0, 2 * (term.told(told or request).novelty or 0) - 1),
        taken=problem.sampled,
    )  # fmt: skip
    problem.evaluations += len(openings)
    drafts = []
    for sample in (await ask(Sampler(model), [sampling]))[0] if openings else ():
        drafts.append(draft := _as_draft(rules, sample.text))
        encoding = model.encode(rules.finish(draft))
        if told is None and sample.tokens == (*encoding.ids, model.end):
            problem.cache.cache_term(draft, term, (sample.nll + encoding.oov_penalty) / term.divisor(encoding))
    return list(dict.fromkeys(drafts))


def _rules_out(rules: DraftRules, text: str, token: str) -> bool:
    """A token may not make a banned word, break a user's rule, or spoil a keyword by going on with it."""
    longer, keywords = (text + token).lstrip(), rules.matcher.keywords
    if any(rule.rules_out(longer) for rule in (rules.matcher.avoid, *rules.request.rules, *rules.own)):
        return True
    asked = keywords.items if rules.request.writes_freely else keywords.items[: len(rules.request.keywords)]
    return token[:1] != " " and keywords.find(longer, asked).count(None) > keywords.find(text, asked).count(None)


def _with_ending(text: str, endings: Sequence[str]) -> str:
    """A stop is added, dropped or swapped as the source has it. A statement is never made a question."""
    ending = endings[0]
    loose = STOPS if not ending else ".!" if ending in (".", "!") else ""
    is_due = list(endings) == [""] or not text.endswith(tuple(endings))
    return text.rstrip(loose) + ending if is_due and loose and text.rstrip(loose)[-1:].isalnum() else text


def _as_draft(rules: DraftRules, text: str) -> Sentence:
    """A model's text in the task's style: with no quotes round it, and with the case and the ending that are due."""
    if (quoted := _QUOTED.fullmatch(text)) and not _QUOTED.fullmatch(rules.request.sentence.text):
        text = quoted[1]
    text = _with_ending(text, rules.endings)
    for form in rules.forms:  # a name is spelt as it was given, whatever case the model prefers
        if not form.islower() and form not in text:
            text = form.join(re.split(rf"(?<!\S){re.escape(form)}(?!\w)", text, maxsplit=1, flags=re.IGNORECASE))
    draft = rules.draft(text)
    in_lower_case = rules.request.source[:1].islower() and not rules.capital and rules.style.keeps_case
    return uncapitalised(draft) if in_lower_case and not text.startswith(rules.forms) else draft
