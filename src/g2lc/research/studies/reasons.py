"""The reasons for a step, in words. None is given that the trace does not bear out."""

from g2lc.research.studies.courses import Step, is_whole
from g2lc.research.studies.glossary import REFUSALS

_BY_CHANCE = "The place and the action were drawn at random."
_WHY_THERE = {
    "cgmh": _BY_CHANCE,
    "upsa": _BY_CHANCE,
    "cgmh-authors": "The places are visited in turn, from the left.",
}
# Why a method takes a proposal that raises the loss.
_WHY_WORSE = {
    "g2lc": "the critic passes it, and not the draft",
    "g2lc-paper": "Algorithm 1 takes every edit that it draws",
    "cgmh": "a Metropolis-Hastings sampler sometimes takes a worse sentence",
    "cgmh-authors": "the authors' code sometimes takes a worse sentence",
    "upsa": "annealing sometimes takes a worse sentence",
}


def why_there(method: str, before: Step, step: Step) -> str:
    """Say how the step's place was chosen."""
    if method == "g2lc":
        return _why_g2lc_is_there(before, step)
    if step["position"] is None or step.get("refusal") == "no_place":
        return ""
    if method != "g2lc-paper":
        return _WHY_THERE.get(method, "")
    if step.get("gradient"):
        return "It edits at or beside the word with the largest gradient, and draws the action by its cost."
    if "refusal" not in step:  # an older trace, from before places could be drawn at random
        return ""
    return "The place was drawn at random, and the action by its cost."


def _why_g2lc_is_there(before: Step, step: Step) -> str:
    if step["action"] == "cut":
        return "Every place in the draft has failed, so it tries to jump from a place that is drawn at random."
    if step["action"] == "repair":  # the trace does not tell whether the gradient or chance named the words
        return "It edits words in which the draft differs from its source."
    signals = [name for name in ("gradient", "surprisal") if step.get(name)]
    if signals:
        return f"It picks the places by their {' and '.join(signals)}, and a little by chance."
    return "It tried edits that might mend what bars the draft." if before.get("violations") else ""


def why_taken(method: str, before: Step, step: Step) -> str:
    """Say why the step's edit was taken."""
    if method == "g2lc" and before.get("violations"):
        if len(step["violations"]) < len(before["violations"]):
            return "Taken: it mends a violation, whatever that costs."
        return "Taken: it is no further from obeying."
    if not before["accepted"]:
        return "Taken. It edits a draft that the method kept beside those of its trace."
    if not (is_whole(before) and is_whole(step)):
        old, new = before.get("critic"), step.get("critic")
        if method == "g2lc" and old is not None and new is not None and new > old:
            return f"Taken: the critic's score goes from {old:.2f} to {new:.2f}."
        return "Taken. One of the two was not scored in full, so their losses cannot be compared."
    change = f"the loss goes from {before['loss']:.2f} to {step['loss']:.2f}"
    if step["loss"] <= before["loss"]:
        return f"Taken: {change}."
    reason = "a jump is always made" if step["action"] == "cut" else _WHY_WORSE.get(method)
    return f"Taken, though {change}: {reason}." if reason else f"Taken, though {change}."


def why_refused(method: str, before: Step, step: Step) -> str:
    """Say why the step kept its sentence, or that the trace does not tell."""
    if step.get("refusal") in REFUSALS:
        return f"Not taken: {REFUSALS[step['refusal']]}."
    if step.get("proposal") == before["sentence"]:
        return f"Not taken: {REFUSALS['same_word']}."
    if method != "g2lc" or "proposal" not in step:
        return "Not taken. This trace does not say why."
    if step["action"] == "cut":
        return "Not taken: no cut is left that is new and obeys the rules, so the search is stuck."
    if step["proposal"] is None:
        return "Not taken: it found no edit here that is new and obeys the rules."
    return "Not taken: the best of its edits is no better by the rules, then the critic, then the loss."
