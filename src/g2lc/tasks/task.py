"""What a task is."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from g2lc.constraints.constraint import Violation
from g2lc.constraints.draft_rules import Style
from g2lc.models.roles import Models
from g2lc.request import Request
from g2lc.text.sentence import Sentence

if TYPE_CHECKING:
    from g2lc.tasks.keeping import Keeping
    from g2lc.tasks.plan import Plan

Flaws = Callable[[Request, Sentence], Iterable[Violation]]


@dataclass(frozen=True, kw_only=True)
class Task:
    """All that sets one task apart. Its command, `Editor` method, file reading, scores and comparisons follow.

    Its default recipe is the shipped one of its name.
    """

    name: str
    summary: str  # for `--help` and the method's docstring
    main_field: str  # the request field that a bare text or list fills
    metrics: tuple[str, ...]  # the scores that it is judged by, the chief one first
    recipe_for: Callable[[Models], str]  # the shipped recipe that is tuned for the models that a user names
    needs: tuple[str, ...] = ("source",)  # a request must state one of these fields
    own_fields: tuple[str, ...] = ()  # the request fields that only it has
    planner: "Callable[[Task, Keeping, Request], Plan] | None" = None  # its own way to plan a request
    rewrites: bool = True  # whether it edits the source, sentence by sentence, or writes a new text
    casual: bool = False  # whether a source's lower case and missing stop are a style to keep, and no mistake
    reports_changes: bool = False  # whether it aims at the fewest edits, and lists them
    # For one sentence's request and the recipe's `keep`: how it begins and ends, and the request with what it keeps.
    style: Callable[[Request, Collection[str]], Style] = lambda request, keep: Style()
    keeping: Callable[[Request, Collection[str]], Request] = lambda request, keep: request
    flaws: Flaws = lambda request, text: ()  # what is plainly wrong with a text, which a critic might overlook
    variants: Callable[[str], Sequence[str]] = lambda word: ()  # its own candidates to replace a word with
