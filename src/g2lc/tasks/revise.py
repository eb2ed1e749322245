"""The task `revise`: a person's own text, made to obey with the fewest edits. What obeys stays byte for byte.

First the glossary is applied, and banned words that can simply go are deleted. What is still wrong is searched.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from g2lc.constraints.conflicts import refuse_banned_replacements, refuse_needed_terms
from g2lc.constraints.draft_rules import Style
from g2lc.documents.document import Document
from g2lc.errors import RequestError
from g2lc.request import Request
from g2lc.result import Skipped
from g2lc.style.doubts import Verdicts
from g2lc.style.finding import Find, finds_in
from g2lc.style.mending import Mended, Mender
from g2lc.tasks.checking import violations_of_the_whole
from g2lc.tasks.facts import with_facts
from g2lc.tasks.flaws import changed_facts
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.on_prose import on_flat_text, plan_on_prose
from g2lc.tasks.plan import Plan, Written, whole_matcher
from g2lc.tasks.repairs import is_searchable, plan_repairs
from g2lc.tasks.task import Task
from g2lc.text.changes import Change, composed, source_places
from g2lc.text.sentence import closing


def _style(request: Request, keep: Collection[str]) -> Style:
    ending = closing(request.source)
    return Style(request.source[:1].isupper(), tuple(dict.fromkeys([ending, ".", ""] if ending else [""])), free=True)


def refuse_conflicts(request: Request, finds: Sequence[Find]) -> None:
    """Raises `RequestError` if the request needs a glossary's term, or bans what must replace one of these finds."""
    refuse_needed_terms(request)
    refuse_banned_replacements(request, (find.entry for find in finds if find.entry and not find.exemption))


def _plan(task: Task, keeping: Keeping, request: Request) -> Plan:
    document = keeping.parse(request.source)
    refuse_conflicts(request, finds_in(document, request, keeping.markup) if request.avoid and request.glossary else ())
    is_local = not (request.toward or violations_of_the_whole(keeping, on_flat_text(document, request)))
    mender = Mender(request, keeping.markup, {}, deletes=is_local and request.n_best == 1)
    return _planned(task, keeping, document, mender, {})


def _planned(task: Task, keeping: Keeping, document: Document, mender: Mender, more: Verdicts) -> Plan:
    """The plan, given `more` verdicts. It waits while the mending still has doubts."""
    mender = replace(mender, verdicts={**mender.verdicts, **more})
    mended = mender.mend(document)
    request = replace(mender.request, source=mended.document.source, revises=True)
    if mended.doubts:
        doubts, resumed = (
            list(dict.fromkeys(mended.doubts.values())),
            partial(_planned, task, keeping, document, mender),
        )
        return Plan(whole_matcher(keeping, request), [], doubts=doubts, resumed=resumed)
    for find in mended.banned:
        if not is_searchable(find):
            raise RequestError(f"no rewrite can mend {find.text!r}, which breaks {find.rule}", "glossary")
    plan = plan_on_prose(mended.document, request, partial(plan_repairs, task, keeping, mended))
    general = violations_of_the_whole(keeping, plan.matcher.request)
    cause = general[0].rule if general else f"toward: {request.toward}" if request.toward else ""
    others = () if plan.segments else list(islice(_other_ways(document, mender, mended), request.n_best - 1))
    return replace(plan, written=lambda text: _reported(document, mended, plan.written(text), cause), others=others)


def _other_ways(document: Document, mender: Mender, first: Mended) -> Iterator[str]:
    """The text with one term replaced in its next best way."""
    seen = {first.document.source}
    for doubt, verdict in mender.verdicts.items():
        for rank in range(1, len(verdict)):
            if doubt.replacements[verdict[rank]] not in (doubt.replacements[at] for at in verdict[:rank]):
                other = replace(mender, verdicts={**mender.verdicts, doubt: verdict[rank:]}).mend(document)
                if other.document.source not in seen and not (other.banned or other.stuck or other.doubts):
                    seen.add(other.document.source)
                    yield other.document.source


def _reported(document: Document, mended: Mended, searched: Written, cause: str) -> Written:
    """The changes of both stages, and the terms that were left, all at their places in the source."""
    source, place = document.source, source_places(mended.changes)
    changes = composed(source, mended.changes, explained(searched.changes or (), mended.banned, cause))
    banned = {find.start for find in mended.banned}
    skipped = (
        Skipped(place(find.start), mended.document.source[find.start : find.end], find.rule, reason)
        for find, reason in mended.skipped
        if find.start not in banned
    )
    return Written(searched.output, tuple(changes), tuple(skipped), searched.caveat, _unmended(source, mended))


def _unmended(source: str, mended: Mended) -> str | None:
    if not mended.stuck:
        return None
    (find, reason), others = mended.stuck[0], len(mended.stuck) - 1
    line = source.count("\n", 0, source_places(mended.changes)(find.start)) + 1
    more = f", nor can {others} more" if others else ""
    return f"{find.text!r} in line {line} cannot be replaced ({reason}){more}; reword the text there"


def explained(changes: Sequence[Change], bans: Sequence[Find], general: str = "") -> list[Change]:
    """A change is put down to the ban that is nearest, unless a rule about the whole text is broken too."""
    bans = sorted(bans, key=lambda find: find.start)
    starts, found = [find.start for find in bans], []
    for change in changes:
        at = bisect_left(starts, change.start)
        gaps = {max(one.start - change.end, change.start - one.end): one.rule for one in bans[max(0, at - 1) : at + 1]}
        rule = gaps[min(gaps)] if gaps and (min(gaps) <= 1 or not general) else general
        found.append(replace(change, rule=change.rule or rule))
    return found


REVISE = Task(
    name="revise",
    summary="make a text obey the rules, with the fewest edits",
    main_field="source",
    metrics=("good", "loss", "constraints_kept", "self_bleu", "unchanged", "nll", "unknown"),
    recipe_for=lambda models: "revise" if models.generator else "revise-lm",
    own_fields=("glossary", "toward"),
    reports_changes=True,
    planner=_plan,
    style=_style,
    keeping=with_facts,
    flaws=changed_facts,
)
