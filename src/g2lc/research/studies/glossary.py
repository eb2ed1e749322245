"""The words of a report, each in plain terms for one who is new to the field."""

# How a score is named in a sentence, where that is not its key.
SCORE_NAMES = {
    "good": "% of good text",
    "loss_at_step": "early loss",
    "nll": "NLL",
    "ibleu": "iBLEU",
    "gleu": "GLEU",
}
TERMS = {
    "fluency": "How surprising the text is to the language model, in nats (equation 4). A usual wording costs little.",
    "generator": "How surprising the text is to the writer, a model that has been shown the request (equation 7).",
    "answer": "How surprising each token is to the writer on average, so that a longer text is no worse.",
    "revision": "How surprising the text is to the writer, which has been shown the source and told the rules.",
    "critic": "A chat model's doubt that the text is sound: 0 if it is sure of a yes to all its questions, 2.3 at 10%.",
    "recognizer": "A second model's doubt that the text says what its source does.",
    "meaning": "An entailment model's doubt that the text adds nothing to its source and loses nothing of it.",
    "grammar": "A charge where the changed words surprise the writer's network more than their frequency would.",
    "classifier": "A classifier's doubt that the text has the wanted label, such as a tone or a topic.",
    "toward": "A classifier's doubt that the text has the label that its row asks for.",
    "length": "A charge for each word by which the text is too short, since a shorter text is always likelier.",
    "repetition": "A charge for each word or pair of words that comes twice.",
    "overlap": "A charge for keeping too much of the source's wording, and a larger one for a copy.",
    "diversity": "UPSA's charge for keeping the source's wording.",
    "dropped": "A charge for each word of substance that the source has and the text lacks, or the other way round.",
    "question": "A charge where a question is no longer one of its kind: open, or to be answered with yes or no.",
    "edits": "A charge for each word that is added, dropped or changed.",
    "misspelt": "A charge for each word that is in no dictionary, but is a slip away from one that is.",
    "word_match": "How far the text's words are from the source's, by the cosines of their vectors.",
    "sentence_match": "How far the text is from its source, by the cosine of a vector for each as a whole.",
}
# The actions that write a whole draft, and do not edit one.
DRAFTS = {
    "start": "the keywords or the source, as given",
    "bare": "the keywords or the source, as given",
    "suggestion": "the writer's likeliest answer",
    "correction": "the source with those of the writer's changes that fix a plain error",
    "insertion": "the source with each missing keyword in the gap where it fits best",
    "extension": "the source with a few more words at its end, which are to hold its missing keyword",
    "replacement": "other words in the place of a banned span or a glossary's term",
    "deletion": "a text that is too long, less one phrase",
    "focus": "the writer's summary of just the sentences that are needed",
    "extract": "the sentences of the source that are needed, as they stand",
    "phrases": "the source after a stock phrase that holds its missing keyword",
    "samples": "the best of several samples of the writer",
    "free": "a beam search that is only nudged toward the keywords",
    "scout": "a quick, narrow beam search",
    "beam": "a beam search that is made to obey the rules",
    "sample": "the best of several samples of the generator",
    "draft": "a whole text that the method wrote",
}
ACTIONS = DRAFTS | {
    "replace": "another word in place of one",
    "variant": "another spelling or form of a word",
    "insert": "one word more",
    "delete": "one or a few words fewer",
    "move": "a word or a keyword, moved by a few places",
    "graft": "wording taken from another good sentence, such as a beam's runner-up",
    "regrow": "the writer goes on anew from a place",
    "cut": "a few words are cut from the best sentence so far",
    "none": "no edit",
    "unban": "a banned word is replaced or removed",
    "keyword": "a missing keyword is put in",
    "shorten": "a span is cut out, or the text is written anew, to meet a length",
    "lengthen": "a word is added to meet a length",
    "repair": "a few words are deleted, replaced or put back, to restore the meaning of the source",
    "mend": "the source, once all its violations are mended",
    "turn": "words are changed until the classifier gives the label",
}
# Why a step took no edit: one for each `Refusal`.
REFUSALS = {
    "rules": "every edit that it could make there breaks a rule",
    "no_place": "the step had no word to act on, or does nothing on purpose",
    "no_reverse": "no move leads back from the proposal, so a Metropolis-Hastings sampler must reject it",
    "same_word": "the word that was drawn is the one that stands there",
    "chance": "the random draw that decides on acceptance went against it",
    "worse": "the proposal fails the method's fixed test of how good it must be",
}
SIGNALS = {
    "critic": "A model that is asked if a text is sound. Its score is its probability of a yes. Two multiply theirs.",
    "gradient": "How much a small change to a word's vector would move the loss, or the term that guides the edits. "
    "It is scaled to a mean of 1 in each sentence for g2lc.",
    "surprisal": "How unlikely a word is after those before it, in nats: 0 if it is certain, and 4.6 at 1 in 100.",
    "settled": "The 95% interval of a difference leaves out 0, and Wilcoxon's signed-rank test gives p < 0.05.",
}
