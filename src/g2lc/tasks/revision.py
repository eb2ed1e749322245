"""The one pipeline of `revise`, `check` and `fix`.

1. Find the terms and bans (`style/finding.py`). This is all that `check` does.
2. Replace or delete them where they stand (`style/mending.py`). A model gives verdicts on the doubtful ones.
3. Search each sentence that still breaks a rule (`repairs.py`), and splice the results back.

`revise` ends in an error if any of that fails. `fix` keeps what succeeded, and lists the rest.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from g2lc.constraints.conflicts import refuse_banned_replacements, refuse_needed_terms
from g2lc.constraints.matcher import Matcher
from g2lc.documents.document import Document
from g2lc.documents.flat import flattened, rewritten
from g2lc.documents.splicing import Objection
from g2lc.errors import RequestError
from g2lc.request import Request
from g2lc.result import Skipped
from g2lc.style.finding import Find, violations_in
from g2lc.style.mending import Acceptance, Left, Mended, Mender
from g2lc.style.sense_queries import SenseQuery, Verdict, Verdicts
from g2lc.tasks.checking import violations_of_the_whole
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.on_prose import on_flat_text, plan_on_prose
from g2lc.tasks.plan import Plan, Written
from g2lc.tasks.repairs import Part, divide, is_searchable, plan_repairs, repair_segment
from g2lc.tasks.task import Task
from g2lc.text.changes import Change, composed, source_places

NEEDS_MODEL = "it takes the model"


class Failure(NamedTuple):
    """Why a search gave no text."""

    reason: str


class PartialRevision(NamedTuple):
    """A document with all the edits that succeeded. Each reason is under its find's source place and rule."""

    document: Document
    changes: list[Change]
    skipped: dict[tuple[int, str], str]  # why an entry does not apply
    unmended: dict[tuple[int, str], str]  # why a violation is still there


def refuse_conflicts(keeping: Keeping, document: Document, request: Request) -> None:
    """Raise `RequestError` if the request needs a glossary's term, or bans what must replace a term of the document."""
    refuse_needed_terms(request)
    if request.avoid and request.glossary:
        finds = violations_in(document, request, keeping.markup)
        refuse_banned_replacements(request, [find.entry for find in finds if find.entry])


class Revision:
    """One document on its way through the pipeline.

    While it has `queries`, its caller has a model answer them and calls `add_verdicts`. It then takes either `plan`,
    which is all or nothing, or `sentence_plans` and `partial_result`. `objection` may veto a new version of the
    document, and the finds that `accepted` picks are left as they are.
    """

    def __init__(
        self,
        task: Task,
        keeping: Keeping,
        document: Document,
        request: Request,
        objection: Objection = lambda new: None,
        accepted: Acceptance = lambda finds: (),
    ) -> None:
        self._task = task
        self._keeping = keeping
        self._document = document
        self._request = request
        # A deletion is kept only if it is all that the text needs, and no other options are wanted.
        needs_search = request.toward or violations_of_the_whole(keeping, on_flat_text(document, request))
        deletes = not needs_search and request.n_best == 1
        self._mender = Mender(request, keeping.markup, {}, objection, accepted, deletes)
        self._mended = self._mender.mend(document)

    @property
    def queries(self) -> list[SenseQuery]:
        """What a model must decide before the revision can go on."""
        return list(dict.fromkeys(self._mended.doubts.values()))

    def add_verdicts(self, verdicts: Verdicts) -> None:
        """Apply the verdicts on some queries. An edit changes its sentence, so new queries may follow."""
        self._mender = replace(self._mender, verdicts={**self._mender.verdicts, **verdicts})
        self._mended = self._mender.mend(self._document)

    def _remaining_request(self) -> Request:
        """Return the request for the search, whose source has had the glossary applied."""
        return replace(self._request, source=self._mended.document.source, revises=True)

    def plan(self) -> Plan:
        """Return the plan of a revision that obeys every rule. While there are queries, it is a `PendingPlan`."""
        request = self._remaining_request()
        if self.queries:
            return PendingPlan(Matcher(request), [], revision=self)
        for find in self._mended.banned:
            if not is_searchable(find):
                raise RequestError(f"no rewrite can mend {find.text!r}, which breaks {find.rule}", "glossary")
        planner = partial(plan_repairs, self._task, self._keeping, self._mended)
        plan = plan_on_prose(self._mended.document, request, planner)
        others = [] if plan.segments else list(islice(self._other_outputs(), request.n_best - 1))
        return replace(plan, written=partial(self._written, plan), others=others)

    def _written(self, plan: Plan, text: str) -> Written:
        """Return the result for a searched flat text, with its changes and skipped terms at their source places."""
        searched = plan.written(text)
        mended = self._mended
        changes = self._all_changes(searched.changes or (), self._broken_rule(plan.matcher.request))
        place = source_places(mended.changes)
        banned = {find.start for find in mended.banned}
        skipped = []
        for find, reason in mended.skipped:
            if find.start not in banned:
                written = mended.document.source[find.start : find.end]
                skipped.append(Skipped(place(find.start), written, find.rule, reason))
        return Written(searched.output, tuple(changes), tuple(skipped), searched.caveat, self._stuck_message())

    def _broken_rule(self, request: Request) -> str:
        """Return the first rule about the whole text that the request's source breaks, or ""."""
        broken = violations_of_the_whole(self._keeping, request)
        if broken:
            return broken[0].rule
        return f"toward: {request.toward}" if request.toward else ""

    def _all_changes(self, searched: Sequence[Change], broken_rule: str = "") -> list[Change]:
        """Return the changes of the second and the third stage, as one list of changes to the source."""
        named = _with_rules(searched, self._mended.banned, broken_rule)
        return composed(self._document.source, self._mended.changes, named)

    def _stuck_message(self) -> str | None:
        """Return the error message for the terms that cannot be replaced, or None if there is none."""
        if not self._mended.stuck:
            return None
        (find, reason), *others = self._mended.stuck
        start = source_places(self._mended.changes)(find.start)
        line = self._document.source.count("\n", 0, start) + 1
        more = f", nor can {len(others)} more" if others else ""
        return f"{find.text!r} in line {line} cannot be replaced ({reason}){more}; reword the text there"

    def _other_outputs(self) -> Iterator[str]:
        """Yield the text with one term at a time replaced in its next best way."""
        seen = {self._mended.document.source}
        for query, verdict in self._mender.verdicts.items():
            for other_verdict in _next_best(query, verdict):
                mender = replace(self._mender, verdicts={**self._mender.verdicts, query: other_verdict})
                other = mender.mend(self._document)
                is_finished = not (other.banned or other.stuck or other.doubts)
                if is_finished and other.document.source not in seen:
                    seen.add(other.document.source)
                    yield other.document.source

    def sentence_plans(self) -> dict[int, Plan | Failure]:
        """Return a plan of its own for each sentence that needs a search, by the sentence's number."""
        plans: dict[int, Plan | Failure] = {}
        for number, part in enumerate(self._division()[0]):
            if not part.needs_search:
                continue
            try:
                segment = repair_segment(self._task, self._keeping, part.request, opens_text=number == 0)
            except RequestError as error:
                plans[number] = Failure(str(error))
            else:
                plans[number] = Plan(Matcher(part.request, prose=self._keeping.prose), [segment])
        return plans

    def _division(self) -> tuple[Sequence[Part], Sequence[str]]:
        """Return the parts of the flat text, and what stays round them."""
        request = on_flat_text(self._mended.document, self._remaining_request())
        return divide(self._keeping, self._mended, request)

    def partial_result(self, outcomes: Mapping[int, str | Failure]) -> PartialRevision:
        """Return the document with every edit that succeeded, given the outcomes of the `sentence_plans`."""
        mended = self._mended
        parts, spaces = self._division()
        text = spaces[0]
        failures: dict[Find, str] = {}
        for number, part in enumerate(parts):
            outcome = outcomes.get(number, Failure(NEEDS_MODEL))
            if isinstance(outcome, Failure):
                failures.update(dict.fromkeys(part.bans, outcome.reason))
                outcome = part.request.source
            text += outcome + spaces[number + 1]
        document = mended.document
        changes = mended.changes
        refusal = "the rewrite could not be put back"
        if text != flattened(document).text:
            spliced = rewritten(document, text, self._mender.objection)
            document = spliced.document
            changes = self._all_changes(spliced.changes)
            refusal = next(iter(spliced.refused.values()), refusal)
        unmended = [*mended.stuck, *(Left(find, NEEDS_MODEL) for find in mended.doubts)]
        for find in mended.banned:
            reason = failures.get(find, refusal) if is_searchable(find) else "the rule gives no replacement"
            unmended.append(Left(find, reason))
        return PartialRevision(document, changes, _by_place(mended, mended.skipped), _by_place(mended, unmended))


@dataclass(frozen=True, kw_only=True)
class PendingPlan(Plan):
    """Stands for the plan of a revision that still has queries for a model."""

    revision: Revision

    @property
    def needs_model(self) -> bool:
        return True


def _by_place(mended: Mended, left: Sequence[Left]) -> dict[tuple[int, str], str]:
    """Return the reason for each find that is left, by its place in the original source and its rule."""
    place = source_places(mended.changes)
    return {(place(find.start), find.rule): reason for find, reason in left}


def _next_best(query: SenseQuery, verdict: Verdict) -> Iterator[Verdict]:
    """Yield the verdict as it would be if each further replacement, in turn, were the best."""
    seen = set()
    for rank, option in enumerate(verdict):
        if rank > 0 and query.replacements[option] not in seen:
            yield verdict[rank:]
        seen.add(query.replacements[option])


def _with_rules(changes: Sequence[Change], bans: Sequence[Find], broken_rule: str) -> list[Change]:
    """Name the rule behind each change: the ban that it touches, or else `broken_rule`, or else the nearest ban."""
    bans = sorted(bans, key=lambda find: find.start)
    named = []
    for change in changes:
        after = bisect_left(bans, change.start, key=lambda find: find.start)
        neighbours = bans[max(0, after - 1) : after + 1]
        nearest = min(neighbours, key=partial(_gap, change), default=None)
        rule = broken_rule
        if nearest and (_gap(change, nearest) <= 1 or not broken_rule):
            rule = nearest.rule
        named.append(replace(change, rule=change.rule or rule))
    return named


def _gap(change: Change, find: Find) -> int:
    """Return the number of characters between a change and a find. It is negative if they overlap."""
    return max(find.start - change.end, change.start - find.end)
