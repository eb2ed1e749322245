"""The searches that a report steps through, each step with its reasons in words."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from g2lc.studies.summary import Summary
from g2lc.studies.tables import side_by_side
from g2lc.text.sentence import Sentence

_SEARCHES, _STEPS = 12, 300  # shown, at most
ACTIONS = {
    "start": "the keywords or the source, as given",
    "bare": "the keywords or the source, as given",
    "suggestion": "the writer's likeliest answer",
    "samples": "the best of several samples of the writer",
    "free": "a beam search that is only nudged toward the keywords",
    "scout": "a quick, narrow beam search",
    "beam": "a constrained beam search",
    "sample": "the best of several samples of the generator",
    "replace": "another word in place of one",
    "variant": "another spelling or form of a word",
    "insert": "one word more",
    "delete": "one or a few words fewer",
    "move": "a word or a keyword, moved by a few places",
    "graft": "wording taken from another good sentence, such as a beam's runner-up",
    "regrow": "the writer goes on anew from this place",
    "cut": "a few words are cut out, to leave a sentence that no edit improves",
    "none": "no edit",
    "unban": "a banned word is replaced or removed",
    "keyword": "a missing keyword is put in",
    "shorten": "a span is cut out, or the text is written anew, to meet a length",
    "lengthen": "a word is added to meet a length",
    "repair": "the source, once all its violations are mended",
    "turn": "words are changed until the classifier gives the label",
}
_DRAFTERS = ("start", "bare", "suggestion", "samples", "beam")
_BY_CHANCE = "The place and the action were drawn at random."
_WHY_THERE = {
    "g2lc": "It tried edits at any violations, or else at the words with the largest surprisal and gradient.",
    "g2lc-paper": "It edits at or beside the word with the largest gradient, and draws the action by its cost.",
    "cgmh": _BY_CHANCE,
    "upsa": _BY_CHANCE,
    "cgmh-authors": "The places are visited in turn, from the left.",
}
# For a proposal that raises the loss: why it was taken, and why it was not.
_SAMPLER = "the Metropolis-Hastings rule sometimes accepts a worse sentence", "the Metropolis-Hastings rule rejected it"
_WHY_TAKEN = {
    "g2lc-paper": ("Algorithm 1 takes every edit that it draws", "it would break a constraint"),
    "cgmh": _SAMPLER,
    "cgmh-authors": (_SAMPLER[0], "the rule of the authors' code rejected it"),
    "upsa": ("annealing sometimes accepts a worse sentence", "the loss would rise by too much for the temperature"),
}
_GREEDY = "no edit could improve the sentence, so it leaves it for a worse one", "it would not lower the loss"


def _marked(old: Sentence, new: Sentence) -> list[list[list[Any]]]:
    """The words of both, each with whether the other lacks it."""
    blocks = SequenceMatcher(None, old.bare, new.bare, autojunk=False).get_matching_blocks()
    kept = [{start[side] + offset for start in blocks for offset in range(start.size)} for side in (0, 1)]
    return [
        [[word, at not in same] for at, word in enumerate(s.words)] for s, same in zip((old, new), kept, strict=True)
    ]


def _outcome(method: str, before: Mapping[str, Any] | None, step: Mapping[str, Any]) -> str:
    if before is None:
        return f"The search starts here, at a loss of {step['loss']:.2f}."
    was, (despite, refused) = before["loss"], _WHY_TAKEN.get(method, _GREEDY)
    if step["accepted"] and step.get("violations", 0) < before.get("violations", 0):
        return "Taken: it mends a violation, whatever that costs."
    if step["accepted"] and method == "g2lc" and step["action"] in _DRAFTERS:
        return f"A new draft, at a loss of {step['loss']:.2f}."
    if step["accepted"]:
        change = f"the loss goes from {was:.2f} to {step['loss']:.2f}"
        return f"Taken: {change}." if step["loss"] <= was else f"Taken, though {change}: {despite}."
    if "proposal" not in step:
        return f"Not taken, and the loss stays {was:.2f}. This trace is older, and does not hold what was proposed."
    if step["proposal"] is None:
        return f"No edit here obeyed the constraints and could be tried, so the loss stays {was:.2f}."
    if step["proposal"] == before["sentence"]:
        return f"The word that was drawn is the one that stands there, so the loss stays {was:.2f}."
    loss = "known to be no lower" if step["proposal_loss"] is None else f"{step['proposal_loss']:.2f}"
    return f"Not taken: {refused}. The loss is {was:.2f}, and the proposal's is {loss}."


def _step(method: str, before: Mapping[str, Any] | None, step: Mapping[str, Any], returned: bool) -> dict[str, Any]:
    proposal = step["sentence"] if step["accepted"] else step.get("proposal")
    old, new = _marked(Sentence((before or step)["sentence"]), Sentence(proposal or (before or step)["sentence"]))
    actions = dict.fromkeys(step["action"].split("+"))
    return {
        "title": f"Step {step['step']}: {' and '.join(actions)}" + " (the result)" * returned,
        "what": f"{'; '.join(ACTIONS.get(action, action) for action in actions).capitalize()}.",
        "why": _WHY_THERE.get(method, "") if step["step"] and step["position"] is not None else "",
        "outcome": _outcome(method, before, step),
        "edits": bool(before and step["accepted"] and step["step"]),
        "returned": returned,
        "before": old if before else None,
        "after": new if proposal else None,
        **{name: step.get(name) for name in ("position", "gradient", "surprisal")},
    }


def _search(row: Mapping[str, Any]) -> dict[str, Any]:
    """The first steps, and the one that was returned. A text of several sentences is several searches in a row."""
    trace: Sequence[Mapping[str, Any]] = row.get("trace") or ()
    returned = next((at for at, step in enumerate(trace) if step["sentence"] == row.get("output")), None)
    steps = []
    for at, step in enumerate(trace):
        anew = at == 0 or step["step"] < trace[at - 1]["step"] or step["action"] == "start" == trace[at - 1]["action"]
        if at < _STEPS or at == returned:
            steps.append(_step(row["method"], None if anew else trace[at - 1], step, at == returned))
    return {"steps": steps, "note": f"This row failed: {row['error']}" if row.get("error") else "It needed no search."}


def searches(summary: Summary) -> dict[str, Any]:
    """For the page's script: the first requests, and each method's search for each."""
    methods = [
        (system.label, [_search(output.fields) for output in system.outputs[:_SEARCHES]])
        for system in summary.systems
        if system.label in summary.comparison.entries
    ]
    return {"requests": [row[0] for row in side_by_side(summary, _SEARCHES).rows], "methods": methods}
