"""What a writer that gives only text is told about a draft that failed: the violations, and the gradient's words."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from g2lc.constraints.constraint import Violation
from g2lc.meaning.rewrite import is_content_word, unshared_words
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
    explained: set[Sentence] = field(default_factory=set)  # the drafts whose gradient has been taken

    async def learn_from(self, draft: Sentence) -> None:
        """Note what is wrong with a draft. If it obeys, the entailment model's gradient says which words are."""
        self.remarks = []
        (violations,) = await self.problem.violations([draft])
        for violation in violations:
            self._note_violation(draft, violation)
        if not violations and draft not in self.explained:
            self.explained.add(draft)
            await self._note_suspects(draft)

    async def _note_suspects(self, draft: Sentence) -> None:
        """Note the words that the gradient names. If the lost one is banned, those that took its place are at fault."""
        problem, request = self.problem, self.problem.request
        meaning = problem.objective.find(Meaning)
        if meaning is None or not meaning.judges(request):
            return
        problem.evaluations += 1
        text = problem.rules.finish(draft)
        (changes,) = await ask(meaning.suspects, [(request, text)])
        lost = [change for change in changes if change.kind == "lost"][:_WORDS_NAMED]
        added = [change for change in changes if change.kind == "added"][:_WORDS_NAMED]
        if request.wish:  # what it added is mostly the new tone, which is to stay
            self.remarks.append("Say nothing that the text does not.")
            added = []
        self._note_changes([*lost, *added])
        if not added and any(problem.rules.matcher.avoid.find(change.text) for change in lost):
            is_new = unshared_words(text, request.sentence)
            new_words = [word for at, word in enumerate(text.bare) if is_new[at] and is_content_word(word)]
            self.to_avoid += new_words[:_WORDS_NAMED]

    def _note_violation(self, draft: Sentence, violation: Violation) -> None:
        rules = self.problem.rules
        text = rules.finish(draft).text
        if violation.change:
            self._note_changes([violation.change])
        elif violation.field == "keywords":
            keywords = rules.matcher.keywords
            missing = [keyword for keyword, span in zip(keywords.items, keywords.find(text), strict=True) if not span]
            # Any negation will do for a source's, and "not" is the easiest to place.
            self.to_use += ["not" if "not" in keyword.forms else keyword.forms[0] for keyword in missing]
        elif violation.field in ("avoid", "glossary") and violation.span:
            self.to_avoid.append(text[slice(*violation.span)])
        elif violation.field == "novelty":
            self.remarks.append(_about_novelty(violation))
        elif violation.field == "toward":
            self.remarks.append("Go further with that than you did before.")
        else:
            self.remarks.append(f"Your last answer failed: {violation.message}.")

    def _note_changes(self, changes: Sequence[MeaningChange]) -> None:
        """Ask for the words that were lost and against those that were added, where the rules allow that."""
        rules = self.problem.rules
        for change in changes:
            if change.kind == "lost" and not rules.matcher.avoid.find(change.text):
                opens_the_source = change.start == 0
                further_in = uncapitalised(Sentence(change.text), self.problem.request.source).text
                self.to_use.append(further_in if opens_the_source else change.text)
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


def _about_novelty(violation: Violation) -> str:
    """Return the advice for a paraphrase that has moved too little, or too far."""
    if "too close" in violation.message:
        return "Build the sentence in a different way, in natural English."
    return "Change fewer words."


def _listed(phrases: Sequence[str], joiner: str) -> str:
    latest = list(dict.fromkeys(phrases))[-_MOST_TOLD:]
    return joiner.join(f'"{phrase}"' for phrase in latest)
