"""A row's searches as the frames that a report steps through, each with its reasons in words."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any

from g2lc.evaluation.scores import Output
from g2lc.studies.courses import Steps, is_whole, searches_of
from g2lc.studies.glossary import ACTIONS, DRAFTS
from g2lc.text.sentence import Sentence
from g2lc.text.stand_ins import STAND_IN

Step = Mapping[str, Any]
Frame = dict[str, Any]
_STEPS = 200  # of a row that are shown, at most
_BY_CHANCE = "The place and the action were drawn at random."
_WHY_THERE = {
    "g2lc-paper": "It edits at or beside the word with the largest gradient, and draws the action by its cost.",
    "cgmh": _BY_CHANCE,
    "upsa": _BY_CHANCE,
    "cgmh-authors": "The places are visited in turn, from the left.",
}
# For a proposal that raises the loss: why it was taken. For any: why it was not.
_WHY_TAKEN = {
    "g2lc-paper": ("Algorithm 1 takes every edit that it draws", "it would break a constraint"),
    "cgmh": ("a Metropolis-Hastings sampler sometimes takes a worse sentence", "the sampler's draw went against it"),
    "cgmh-authors": ("the authors' code sometimes takes a worse sentence", "the rule of the authors' code rejects it"),
    "upsa": ("annealing sometimes takes a worse sentence", "the loss would rise by too much for the temperature"),
}
_BY_RANK = "the critic passes it, and not the draft", "it is no better by the rules, then the critic, then the loss"


def _why_there(method: str, before: Step, step: Step) -> str:
    if method != "g2lc":
        return _WHY_THERE.get(method, "") if step["position"] is not None else ""
    if step["action"] == "cut":
        return "Every place in the draft has failed, so it jumps to a place that is drawn at random."
    if signals := " and ".join(name for name in ("gradient", "surprisal") if step.get(name)):
        return f"It picks the places by their {signals}, and a little by chance."
    return "It tried edits that might mend what bars the draft." if before.get("violations") else ""


def _taken(method: str, before: Step, step: Step) -> str:
    if method == "g2lc" and (faults := before.get("violations")):
        is_mended = len(step["violations"]) < len(faults)
        return (
            "Taken: it mends a violation, whatever that costs."
            if is_mended
            else "Taken: it is no further from obeying."
        )
    if not (is_whole(before) and is_whole(step)):
        return "Taken. One of the two was not scored in full, so their losses cannot be compared."
    change = f"the loss goes from {before['loss']:.2f} to {step['loss']:.2f}"
    despite = "a jump is always made" if step["action"] == "cut" else _WHY_TAKEN.get(method, _BY_RANK)[0]
    return f"Taken: {change}." if step["loss"] <= before["loss"] else f"Taken, though {change}: {despite}."


def _refused(method: str, before: Step, step: Step) -> str:
    if "proposal" not in step:
        return "Not taken. This trace is older, and does not hold what was proposed."
    if step["proposal"] is None:
        return "No edit here obeyed the rules and could be tried, so the sentence stays."
    if step["proposal"] == before["sentence"]:
        return "The word that was drawn is the one that stands there, so the sentence stays."
    return f"Not taken: {_WHY_TAKEN.get(method, _BY_RANK)[1]}."


def _shown(text: str, other: str | None, known: Step) -> dict[str, Any]:
    """A sentence's words, each with whether the other lacks it, and what is known of it."""
    own, others = Sentence(text), Sentence(other or text)
    blocks = SequenceMatcher(None, own.bare, others.bare, autojunk=False).get_matching_blocks()
    same = {block.a + offset for block in blocks for offset in range(block.size)}
    return {
        "words": [[STAND_IN.sub("▢", word.strip()), at not in same] for at, word in enumerate(own.words)],
        "loss": None if known.get("violations") else known["proposal_loss"],
        "critic": known.get("critic"),
        "violations": [STAND_IN.sub("▢", fault) for fault in known.get("violations", ())],
    }


def _frame(method: str, before: Step | None, step: Step) -> Frame:
    """`before` is the step that took the sentence which this one edits."""
    actions = dict.fromkeys(step["action"].split("+"))
    what = "; ".join(ACTIONS.get(action, action) for action in actions)
    frame = {"title": f"step {step['step']}: {' and '.join(actions)}", "what": f"{what[0].upper()}{what[1:]}."}
    if before is None or step["action"] in DRAFTS:
        outcome = "A new draft, which competes with the others." if step["accepted"] else "The best so far stays."
        outcome = "The search starts here." if before is None else outcome
        return frame | {"outcome": outcome, "after": _shown(step["sentence"], None, step)}
    proposal = step["sentence"] if step["accepted"] else step.get("proposal")
    known = step if step["accepted"] else {"proposal_loss": step.get("proposal_loss")}
    places = step.get("places") or ([] if step["position"] is None else [step["position"]])
    signals = {name: step.get(name) for name in ("gradient", "surprisal")}
    return frame | {
        "why": _why_there(method, before, step),
        "outcome": (_taken if step["accepted"] else _refused)(method, before, step),
        "edits": step["accepted"],
        "before": _shown(before["sentence"], proposal, before) | signals | {"places": places},
        "after": _shown(proposal, before["sentence"], known) if proposal else None,
    }


def _frames(method: str, steps: Steps) -> Iterator[Frame]:
    taken, held = dict[str, Step](), None
    for step in steps:
        yield _frame(method, taken.get(step.get("origin") or held or ""), step)
        held = step["sentence"]
        taken |= {held: step} if step["accepted"] else {}


def _result(output: Output, steps: int) -> Frame:
    """It need not be the last sentence that was held, and may be written as its source is, so it has its own frame."""
    fields, left_out = output.fields, f" The last {steps - _STEPS:,} steps are not shown." * (steps > _STEPS)
    if not output.text:
        return {"title": "No result", "what": f"This row failed: {fields.get('error')}.{left_out}"}
    how = "The best of all that the search saw." if steps else "It needed no search."
    how = f"With a warning: {fields['caveat']}." if fields.get("caveat") else how
    known = {"proposal_loss": fields.get("loss") if steps else None}
    return {"title": "The result", "what": how + left_out, "after": _shown(output.text, None, known)}


def frames_of(output: Output) -> list[Frame]:
    """The first steps of a row's searches, and then its result."""
    searches, frames = searches_of(output), list[Frame]()
    for number, steps in enumerate(searches, 1):
        for frame in _frames(output.fields["method"], steps[: _STEPS - len(frames)]):
            title = f"sentence {number} of {len(searches)}, " * (len(searches) > 1) + frame["title"]
            frames.append(frame | {"title": title.capitalize()})
    return [*frames, _result(output, sum(map(len, searches)))]
