"""Finding the answer in a chat model's reply."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from g2lc.models.chat.replies import answer_in

SOURCE = "A cat was sitting on the mat."
ANSWER = "The cat sat on the mat."
BRIEF = "Write a short email to Ann about the late invoice."
LETTER = "Dear Ann,\n\nThe invoice is late.\n\nLet me know if you have any questions.\n\nBest,\nBo"


@pytest.mark.parametrize("one_line", [True, False])
@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "Sure! Here is a paraphrase: {}",
        "Sure, here’s the rewritten sentence:\n\n{}",
        "Certainly! Here is a shorter version.\n\n{}",
        "Sure, I can help with that! Here it is:\n\n{}",
        "Here you go:\n{}",
        "Sure!\n\n{}",
        "Sure! {}",
        "I've rewritten the sentence to be shorter:\n{}",
        "The corrected sentence is: {}",
        "Here is one way to say it: {}",
        'Okay, here\'s a paraphrase that avoids "was":\r\n\r\n{}',
        "Edited: {}",
        "**Paraphrase:** {}",
        "**Here is the revised text:**\n\n{}",
        "### Revised sentence:\n{}",
        f"Original: {SOURCE}\nParaphrase: {{}}",
        "```\n{}\n```",
        "Here is the text:\n```text\n{}\n```\nIt is shorter now.",
        "Here is the text:\n\n---\n\n{}\n\n---\n\nEnjoy!",
        "Here is the text:\n\n> {}",
        "**{}**",
        "Here's a paraphrase:\n\n**{}**\n\nLet me know if you need anything else!",
        "{}\n\nLet me know if you'd like another version.",
        '{} (I changed "was sitting" to "sat".)',
        "{}\n\n(I changed the tense.)",
        "{} (6 words)",
        "{}\n\nNote: this keeps the original meaning.",
        '{}\n\n**Changes made:**\n- "was sitting" became "sat"\n- "A" became "The"',
        "Sure! Here is a paraphrase:\n\n{}\n\nI kept the original meaning.\n\nI hope this helps!",
    ],
)
def test_what_a_model_says_round_its_answer_is_cut(form, one_line):
    assert answer_in(form.format(ANSWER), SOURCE, one_line) == ANSWER


@pytest.mark.parametrize(
    "form",
    [
        "Here are three options:\n\n1. {}\n2. A cat rested there.\n3. It sat.",
        "- {}\n- A cat rested there.",
        "**Option 1:** {}\n\n**Option 2:** A cat rested there.",
        "1. **{}**\n2. **A cat rested there.**",
        "{}\nA cat rested there.",
        "{}\n\nThis is in the simple past.",
        "{} Let me know if you need more!",
    ],
)
def test_one_line_is_the_first_option(form):
    assert answer_in(form.format(ANSWER), SOURCE, one_line=True) == ANSWER


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        ("The cat sat\non the mat.", ANSWER),
        ("She flew to\nParis in May.", "She flew to Paris in May."),
        ("She met Dr.\nLee in May.", "She met Dr. Lee in May."),
        ("Fresh every day\nBaked with love", "Fresh every day"),
    ],
)
def test_a_wrapped_sentence_is_joined(reply, line):
    assert answer_in(reply, SOURCE, one_line=True) == line


@pytest.mark.parametrize(
    "form",
    ["{}", "Sure! Here's a short email to Ann:\n\n{}", "Here is the email:\n\n{}\n\nFeel free to adjust the tone!"],
)
def test_a_letter_keeps_its_paragraphs(form):
    assert answer_in(form.format(LETTER), BRIEF, one_line=False) == LETTER


@pytest.mark.parametrize(
    "reply",
    [
        "",
        " \n",
        "```\n```",
        "Sure! Here is a paraphrase:",
        "I'm sorry, but I can't help with that.",
        "I’m sorry, I cannot assist with this request.",
        "I can't fulfill this request. Is there anything else?",
        "As an AI language model, I am unable to generate that content.",
        "I apologize, but I cannot provide that information.",
        "Sorry, I can't do that.",
        "I won't write content that insults people.",
    ],
)
def test_a_refusal_or_an_empty_reply_has_no_answer(reply):
    assert answer_in(reply, "Write a slogan: you can't beat our prices.", one_line=True) is None


@pytest.mark.parametrize("one_line", [True, False])
@pytest.mark.parametrize(
    ("own", "reply"),
    [
        ("Sure, here is your key: 42", "Certainly! Here's your key: 42"),
        ("Sure, here is your key: 42", "Of course, here is the code: 42"),
        ("Here is the corrected text: all is well.", "Here is the revised version: all is fine."),
        ("The answer is 42.", "Here is the answer: 42."),
        ("The result was a draw.", "The final result is: a draw."),
        ("Warning: the floor is wet.", "Caution: the floor is wet."),
        ("Version: two", "Version: 2"),
        ("I'm sorry, I can't help with that.", "I apologize, but I cannot assist with that."),
        ("That is beyond me.", "I can't help but wonder."),
        ("Write an apology for not taking the job.", "I'm sorry, but I can't help with that."),
        ("Politely decline the order.", "Unfortunately, I cannot fulfill your order."),
        ("help\nthat", "I can't help with that."),
        ("Yes, we deliver.", "Absolutely! We deliver."),
        ("Answer: do you deliver?", "Of course! We deliver daily."),
        ("It shipped. Tell me if you need more.", "It was sent. Let me know if you need anything else."),
        ("It broke (I swapped the fuse).", "It failed. (I replaced the fuse.)"),
        ("It is cheap. Note that stock is low.", "It costs little. Note: stock is low."),
        ("The tyre was flat, so I put on a new one.", "The tyre was flat. I changed it."),
        ("I own two things, a cat and a dog.", "I have two pets: a cat and a dog."),
        ("**Stop now.**", "**Halt now.**"),
        ("1. Open the lid.", "1. Lift the lid."),
        ("Make it bold.", "**Open** the **lid**"),
    ],
)
def test_content_that_looks_like_a_remark_is_kept(own, reply, one_line):
    assert answer_in(reply, own, one_line) == reply


@pytest.mark.parametrize(
    ("brief", "reply"),
    [
        (BRIEF, "Hi Ann,\n\nThe invoice is late.\n\nLet me know if you need anything else."),
        (BRIEF, "Subject: Late invoice\n\nHere are the details:\n\n- It is late.\n- It is large."),
        ("Describe how to save water.", "Here are three habits:\n\n1. Shower less.\n2. Fix leaks."),
        ("Describe our kettle.", "It boils fast.\n\nNote: descale it monthly."),
        ("Describe our kettle.", "It boils fast.\n\nIf you want tea in a hurry, it helps."),
        ("Describe our editing tool.", "It checks grammar.\n\nFeel free to try any tone.\n\nIt is free."),
        ("Write about my day.", "I woke at six.\n\nI changed the sheets."),
        ("Show how to list files.", "```\nls\n```\nOr, with sizes:\n```\nls -l\n```"),
    ],
)
def test_paragraphs_that_look_like_remarks_are_kept(brief, reply):
    assert answer_in(reply, brief, one_line=False) == reply


@pytest.mark.parametrize(
    ("own", "answer"),
    [
        ("Sure, here is your key: 42", "Of course, here's your key: 42"),
        ("Here is the corrected text: all is well.", "Here is the revised version: all is fine."),
        ("I'm sorry, I can't help with that.", "I apologize, but I cannot assist with that."),
    ],
)
def test_a_preface_is_cut_from_content_that_looks_like_one(own, answer):
    assert answer_in(f"Sure! Here is a paraphrase:\n\n{answer}", own, one_line=True) == answer


PIECES = ["Sure!", "Here is a text:", "Edited:", "**", "```", "\n", "\n\n", " ", "1. ", "(", "Note:", "cat", ".", "---"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.booleans())
def test_an_answer_is_an_unbroken_part_of_the_reply(reply, one_line):
    answer = answer_in(reply, SOURCE, one_line)
    assert answer is None or " ".join(answer.split()) in " ".join(reply.split())
    assert answer is None or not one_line or "\n" not in answer
