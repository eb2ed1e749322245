import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from g2lc.data.training.vocabulary import train_vocabulary
from g2lc.models.vocabulary import tokenise
from g2lc.text.changes import Change, word_changes
from g2lc.text.english.inflection import phrase_inflections, uncapitalised
from g2lc.text.sentence import Sentence, count_words
from g2lc.text.splitting import split_sentences

texts = st.text("aAb1 .,'\"?-(—\né東", max_size=30)


@settings(derandomize=True, deadline=None)
@given(texts)
def test_words_and_sentences_join_up_to_the_text(text):
    assert "".join(Sentence(text).words) == text.rstrip()
    sentences, spaces = split_sentences(text)
    assert "".join(space + sentence for space, sentence in zip(spaces, [*sentences, ""], strict=True)) == text
    assert count_words(text) == sum(any(map(str.isalnum, piece)) for piece in text.split())


def test_words_are_as_a_person_counts_them():
    words = Sentence('Dr. Li\'s "C++ book" costs $1,250.50 in the U.S., right?').bare
    assert words == (
        "Dr.",
        "Li's",
        '"',
        "C++",
        "book",
        '"',
        "costs",
        "$1,250.50",
        "in",
        "the",
        "U.S.",
        ",",
        "right",
        "?",
    )


@pytest.mark.parametrize(
    ("text", "edit", "expected"),
    [
        ("dogs bark.", (0, 0, ["big"]), "big dogs bark."),
        ("big dogs bark.", (0, 1, []), "dogs bark."),
        ("dogs bark.", (2, 2, [",", "too"]), "dogs bark, too."),
        (".", (0, 0, ["go"]), "go."),
        ('say "hello" now', (2, 3, ["bye"]), 'say "bye" now'),
        ('say "hello" now', (2, 2, ["oh"]), 'say "oh hello" now'),
        ('say "hello" now', (1, 2, []), 'say hello" now'),
        ("dogs  bark , too .", (0, 1, ["cats"]), "cats  bark , too ."),
    ],
)
def test_an_edit_neither_glues_nor_respaces_words(text, edit, expected):
    assert Sentence(text).splice(*edit).text == expected


def test_raw_and_tokenised_text_give_the_same_tokens():
    assert tokenise("Mr. Li doesn’t pay $5, or 10%.") == tokenise("Mr. Li doesn 't pay $ 5 , or 10 % .")


def test_a_first_words_capital_is_not_a_word_of_its_own():
    vocabulary = train_vocabulary(["The dog saw the cat in Oslo .", "Oslo has the dog ."], 100)
    assert "The" not in vocabulary.tokens and "oslo" not in vocabulary.tokens
    assert vocabulary.ids(["The", "DOG"]) == vocabulary.ids(["the", "dog"])


def test_inflections():
    assert {"throws", "threw", "thrown"} < set(phrase_inflections("throw"))
    assert "picked up" in phrase_inflections("pick up") and "ice creams" in phrase_inflections("ice cream")
    assert phrase_inflections("Zyloprax") == ("Zyloprax",)


@pytest.mark.parametrize(
    ("text", "first"), [("The end", "the"), ("I go", "I"), ("Oslo is", "Oslo"), ("Don't go", "don't")]
)
def test_only_common_words_lose_their_capital(text, first):
    assert uncapitalised(Sentence(text)).bare[0] == first


def test_sentences_do_not_end_at_abbreviations():
    assert split_sentences('Mr. Li left. "Why?" He paid $4.99 in the U.S. Senate.')[0] == [
        "Mr. Li left.",
        '"Why?"',
        "He paid $4.99 in the U.S. Senate.",
    ]


def test_changes_are_word_by_word():
    assert word_changes("She go to the school.", "She goes to school.") == (
        Change(4, "go", "goes"),
        Change(10, "the", ""),
    )
