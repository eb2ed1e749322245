"""What a paraphrase may and may not do to the facts and the speaker of its source, with no model."""

import pytest

from g2lc.engine.planning import plan
from g2lc.request import Request
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.registry import TASKS
from g2lc.text.english.stock_phrases import phrases_with, without_stock_phrase
from g2lc.text.markup import with_emoji_as_words

KEEPING = Keeping(("names", "numbers", "negation", "kind", "markup", "quantities", "equivalents"))


def is_accepted(source, text):
    (segment,) = plan(TASKS["paraphrase"], KEEPING, Request(source)).segments
    rules = segment.rules
    draft = rules.draft(text)
    flaws = [flaw for flaw in segment.flaws(rules.request, rules.finish(draft)) if flaw.field != "novelty"]
    return rules.allows(draft) and not flaws


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("It has more than 300 million users.", "Its users surpassed 300 million.", "Its users number 300 million."),
        ("More than 300 people came.", "Over 300 people attended.", "Less than 300 people attended."),
        ("More than 300 people came.", "Over 300 people attended.", "No more than 300 people attended."),
        ("Sales surpassed 300 units.", "More than 300 units were sold.", "Some 300 units were sold."),
        ("We need 3 days.", "It takes us three days.", "It takes us four days."),
        ("We need twelve days.", "It takes us 12 days.", "It takes us 12 weeks."),
        ("The fee is $50.", "It costs 50 dollars.", "It costs 50 euros."),
        ("Prices rose 10%.", "Prices went up ten percent.", "Prices went up over 10%."),
        ("Bring at most 2 bags.", "Take no more than 2 bags.", "Take at least 2 bags."),
        ("Bring no more than 2 bags.", "Take at most two bags.", "Take more than 2 bags."),
        ("The car of Anna broke.", "Anna's car failed.", "Her car failed."),
        ("We could not log in.", "We were unable to log in.", "We were able to log in."),
        ("We are unable to log in.", "We can't log in.", "You can't log in."),
        ("The guests were not happy.", "The visitors were unhappy.", "The visitors were happy."),
        ("The guests were unhappy.", "The visitors were not pleased.", "My visitors were not pleased."),
        ("Do not leave without a key.", "Never go out without a key.", "Go out without a key."),
        ("The shop is open.", "The store is trading.", "The store is not closed."),
        ("Send 50 euros to Anna.", "Transfer 50 euros to Anna.", "I will transfer 50 euros to Anna."),
        ("Send 50 euros to Anna.", "Please wire Anna 50 euros.", "50 euros were sent to Anna."),
        ("Cancel my order.", "Call off my order.", "My order has been cancelled."),
        ("Cancel my order.", "Just drop my order.", "Cancel your order."),
        ("I lost my card.", "My card is gone.", "She lost her card."),
        ("I lost the card.", "The card was mislaid by me.", "We mislaid the card."),
        ("Work is hard for me.", "I find work hard.", "You find work hard."),
        ("The pit closed.", "The mine shut down.", "Our pit shut down."),
        ("People love dogs.", "Dogs are widely adored.", "We adore dogs."),
    ],
)
def test_a_paraphrase_may_use_an_equivalent_but_changes_no_fact_or_speaker(source, right, wrong):
    assert is_accepted(source, right)
    assert not is_accepted(source, wrong)


@pytest.mark.parametrize(
    ("text", "piece", "kind"),
    [
        ('a [big][{"entity": "a"}, {"entity": "b"}] room', '[big][{"entity": "a"}, {"entity": "b"}]', "annotation"),
        ("We ❤️ our customers", "❤️", "atom"),
        ("We love our customers 🎉", "🎉", "ornament"),
    ],
)  # fmt: skip
def test_markup_is_one_piece(text, piece, kind):
    spans = with_emoji_as_words(text, KEEPING.markup(text))
    assert [(text[span.start : span.stop], span.kind) for span in spans] == [(piece, kind)]


def test_a_stock_phrase_is_dropped_only_for_the_word_that_it_carries():
    assert phrases_with(["note"]) == ["Please note:"]
    assert without_stock_phrase("Please note: it is shut.", ["note"]) == "it is shut."
    assert without_stock_phrase("Please note: it is shut.", ["shut"]) == "Please note: it is shut."
