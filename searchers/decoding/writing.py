"""Asking the writer for drafts: the one way from a problem to the sampler, and from its samples back to drafts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from g2lc.constraints.draft_rules import DraftRules
from g2lc.constraints.target import Target
from g2lc.objectives.rewrites import brought_in
from g2lc.objectives.terms.grammar import Grammar
from g2lc.request import Request
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.open_policy import longest_answer
from g2lc.searchers.decoding.policy import trigrams
from g2lc.searchers.decoding.sampling import Opening, Sample, Sampler, Sampling
from g2lc.searchers.editing.styling import as_draft
from g2lc.text.sentence import Sentence, capitalised

Forbids = Callable[[str, str], bool]  # whether a token may not follow a text
TEMPERATURE = 0.4  # low, since the samples shun each other's words as well
_SPARE_TOKENS = 40
_FAULTS_TOLD = 6
_DETERMINERS = ("A", "An", "The", "This")  # one for another is no new start


def opening(problem: Problem, text: str) -> Opening:
    """Return the start of a draft as the writer's tokens."""
    model = problem.objective.proposal_term.model
    return Opening(model.encode(Sentence(problem.rules.surface_form(text))).ids)


def new_opening(problem: Problem) -> Opening:
    """Return the opening of a whole answer. A paraphrase pays for starting as its source does.

    That one charge makes the writer build the sentence in another way, with fewer false facts than a bolder prompt.
    """
    term, request = problem.objective.proposal_term, problem.request
    penalty = term.copy_penalties(request).first_word
    if request.prefix or not (penalty and request.sentence.words):
        return opening(problem, request.prefix)
    first = request.sentence.bare[0]
    words = _DETERMINERS if first.capitalize() in _DETERMINERS else (first, capitalised(first))
    return Opening((), frozenset(term.model.token_ids_at(0, word)[0] for word in words), penalty)


async def write(
    problem: Problem, openings: Sequence[Opening], temperature: float = 0.0, told: Request | None = None
) -> list[Sentence]:
    """Return the drafts of `write_samples`."""
    return list(await write_samples(problem, openings, temperature, told))


async def write_samples(
    problem: Problem,
    openings: Sequence[Opening],
    temperature: float = 0.0,
    told: Request | None = None,
    forbids: Forbids | None = None,
) -> dict[Sentence, Sample]:
    """Return the writer's drafts from these openings, each with the sample that it was made from.

    They hold no banned word and no token that is forbidden, but may break other rules. The writer may be `told`
    another request than the problem's. Later samples shun the ways that earlier ones took.
    """
    if not openings:
        return {}
    term, rules = problem.objective.proposal_term, problem.rules
    model, prompt = term.model, term.prompt(with_own_rules(problem, told or problem.request))
    model.check_prompt(prompt)
    problem.evaluations += len(openings)
    (samples,) = await ask(Sampler(model), [_sampling(problem, prompt, openings, temperature, forbids)])
    grammar = problem.objective.find(Grammar)
    drafts: dict[Sentence, Sample] = {}
    for sample in samples:
        draft = as_draft(rules, sample.text)
        drafts.setdefault(draft, sample)
        if grammar is not None and _is_unforced(problem):
            problem.cache.waive(draft, grammar)
        encoding = model.encode(rules.finish(draft))
        if prompt == term.prompt(problem.request) and sample.tokens == (*encoding.ids, model.end):
            problem.cache.cache_term(draft, term, (sample.nll + encoding.oov_penalty) / term.divisor(encoding))
    return drafts


def _is_unforced(problem: Problem) -> bool:
    """Return whether no rule forces a word on the writer, or takes one of the source's from it.

    Its grammar is then better than the check of it is.
    """
    request, rules = problem.request, problem.rules
    return not (brought_in(request) or rules.own or rules.matcher.avoid.find(request.source))


def with_own_rules(problem: Problem, request: Request) -> Request:
    """Return the request with what the user's own rules say against its source. The writer knows no more of them."""
    own = [rule for rule in problem.rules.own if not isinstance(rule, Target)]  # of which it is told a wish
    if not (request.source and own):
        return request
    messages = [one.message for rule in own for one in rule.violations(request.source)]
    faults = "; ".join(messages[:_FAULTS_TOLD])
    return replace(request, instruction=f"{request.instruction} Fix this: {faults}.".strip()) if faults else request


def _sampling(
    problem: Problem, prompt: str, openings: Sequence[Opening], temperature: float, forbids: Forbids | None
) -> Sampling:
    term = problem.objective.proposal_term
    rules = problem.rules
    request = problem.request
    model = term.model
    longest = 2 * len(model.encode(problem.start).ids) + _SPARE_TOKENS
    if rules.style.open_ended:
        longest = longest_answer(problem, model)
    penalties = term.copy_penalties(request)
    fresh = penalties.trigram
    if penalties.first_word and not any(opening.penalty for opening in openings):
        fresh *= 2  # it may start as its source does, so it must differ more further on
    return Sampling(
        prompt,
        openings,
        longest=min(longest, model.max_new_tokens(prompt) - 1),
        temperature=temperature,
        seed=problem.random.getrandbits(48),
        rules_out=partial(_rules_out, rules, forbids),
        one_line=not rules.style.open_ended or request.max_sentences == 1,
        guesser=problem.guesser,
        stale=trigrams(model.encode(request.sentence).ids),
        fresh=fresh,
        taken=problem.sampled,
    )


def _rules_out(rules: DraftRules, forbids: Forbids | None, text: str, token: str) -> bool:
    """A token may not make a banned word, break a user's rule, or spoil a keyword by going on with it."""
    if forbids is not None and forbids(text, token):
        return True
    longer, keywords = (text + token).lstrip(), rules.matcher.keywords
    if any(rule.rules_out(longer) for rule in (rules.matcher.avoid, *rules.request.rules, *rules.own)):
        return True
    asked = keywords.items if rules.request.writes_freely else keywords.items[: len(rules.request.keywords)]
    return token[:1] != " " and keywords.find(longer, asked).count(None) > keywords.find(text, asked).count(None)
