"""What a writer that gives only text is told about a draft that failed: the violations, and the gradient's words."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from g2lc.constraints.constraint import Violation
from g2lc.objectives.terms.meaning import Meaning
from g2lc.result import MeaningChange
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.problem import Problem
from g2lc.text.english.inflection import uncapitalised
from g2lc.text.sentence import Sentence

_WORDS_NAMED = 2  # lost ones, and as many added ones, for one draft
_MOST_TOLD = 8  # of each kind of advice


@dataclass
class Feedback:
    """The advice that one search has gathered. Words are remembered, so that a fault does not come back."""

    problem: Problem
    to_use: list[str] = field(default_factory=list)
    to_avoid: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # about the latest draft alone

    async def learn_from(self, draft: Sentence) -> None:
        """Note what is wrong with a draft. If it obeys, the entailment model's gradient says which words are."""
        problem = self.problem
        self.remarks = []
        (violations,) = await problem.violations([draft])
        for violation in violations:
            self._note_violation(draft, violation)
        meaning = problem.objective.find(Meaning)
        if not violations and meaning and meaning.judges(problem.request):
            problem.evaluations += 1
            (changes,) = await ask(meaning.suspects, [(problem.request, problem.rules.finish(draft))])
            for kind in ("lost", "added"):
                self._note_changes([change for change in changes if change.kind == kind][:_WORDS_NAMED])

    def _note_violation(self, draft: Sentence, violation: Violation) -> None:
        rules = self.problem.rules
        text = rules.finish(draft).text
        if violation.change:
            self._note_changes([violation.change])
        elif violation.field == "keywords":
            keywords = rules.matcher.keywords
            spans = keywords.find(text)
            self.to_use += [keyword.forms[0] for keyword, span in zip(keywords.items, spans, strict=True) if not span]
        elif violation.field in ("avoid", "glossary") and violation.span:
            self.to_avoid.append(text[slice(*violation.span)])
        elif violation.field == "novelty":
            self.remarks.append(_about_novelty(self.problem, violation))
        else:
            self.remarks.append(f"Your last answer failed: {violation.message}.")

    def _note_changes(self, changes: Sequence[MeaningChange]) -> None:
        """Ask for the words that were lost and against those that were added, where the rules allow that."""
        rules = self.problem.rules
        for change in changes:
            if change.kind == "lost" and not rules.matcher.avoid.find(change.text):
                opens_the_source = change.start == 0
                self.to_use.append(uncapitalised(Sentence(change.text)).text if opens_the_source else change.text)
            elif change.kind == "added" and not any(rules.matcher.keywords.find(change.text)):
                self.to_avoid.append(change.text)

    def __str__(self) -> str:
        """Return the advice as sentences for the writer."""
        sentences = list(dict.fromkeys(self.remarks))[:_MOST_TOLD]
        if self.to_use:
            sentences.append(f"It must contain {_listed(self.to_use, ' and ')}, exactly as written.")
        if self.to_avoid:
            sentences.append(f"Do not use {_listed(self.to_avoid, ' or ')}.")
        return " ".join(sentences)


def _about_novelty(problem: Problem, violation: Violation) -> str:
    """Return the advice for a paraphrase that has moved too little, or too far."""
    if "too close" not in violation.message:
        return "Change fewer words."
    opening = "".join(problem.request.sentence.words[:2])
    return f'Put the parts in another order, and do not start with "{opening}".'


def _listed(phrases: Sequence[str], joiner: str) -> str:
    latest = list(dict.fromkeys(phrases))[-_MOST_TOLD:]
    return joiner.join(f'"{phrase}"' for phrase in latest)
