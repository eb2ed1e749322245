"""What changes with a replaced term, and where an entry does not apply. No model is asked."""

import pytest
from styled import KEEPING, fixed, mended

from g2lc.glossary.entries import Entry
from g2lc.glossary.glossary import Glossary
from g2lc.request import Request
from g2lc.style.mending import Mender
from g2lc.text.english.articles import article_for
from g2lc.text.english.respelling import is_respelling


def surveyed(source, *entries):
    """Return a text as far as it is mended with no verdict."""
    keeping = KEEPING.of_format("markdown")
    return Mender(Request(glossary=Glossary(entries)), keeping.markup, {}).mend(keeping.parse(source))


def entry(term, replacement, **columns):
    return Entry(term, (replacement,), "here", **columns)


@pytest.mark.parametrize(
    "phrase",
    [
        "a OneDrive folder", "a Unity project", "a Eurostar ticket", "a UniFi switch", "a uTorrent file", "a URL",
        "a NASA probe", "a .NET library", "a one-off", "a SIM card", "a 7-day trial", "a hotel", "a useful tool",
        "an allowlist", "an Ubuntu image", "an Xbox", "an npm package", "an SSD", "an S3 bucket", "an mDNS name",
        "an hour", "an 8-core chip", "an 11th try", "an unidentified host", "an iPhone", "an éclair", "an HTMLParser",
    ],
)  # fmt: skip
def test_the_article_goes_by_the_first_sound(phrase):
    article, name = phrase.split(" ", 1)
    assert article_for(name) == article


@pytest.mark.parametrize(
    ("source", "swaps", "expected"),
    [
        ("Set up a whitelist.", {"whitelist": "allowlist"}, "Set up an allowlist."),
        ("Set up a\nwhitelist.", {"whitelist": "allowlist"}, "Set up an\nallowlist."),
        ("Open an online drive.", {"online drive": "OneDrive"}, "Open a OneDrive."),
        ("Use a Type A plug.", {"plug": "adapter"}, "Use a Type A adapter."),
        ("Fit a hard&nbsp;disk.", {"hard disk": "hard drive"}, "Fit a hard&nbsp;drive."),
        ("It is up, i.e. reachable.", {"i.e.": "that is"}, "It is up, that is, reachable."),
        ("It is up (i.e., reachable).", {"i.e.": "that is"}, "It is up (that is, reachable)."),
        ("Pick a fruit e.g. a pear.", {"e.g.": "for example"}, "Pick a fruit, for example, a pear."),
        ("Pick a fruit, e.g., a pear.", {"e.g.": "such as"}, "Pick a fruit, such as a pear."),
        ("Add names, dates, etc. Then save.", {"etc.": "and so on"}, "Add names, dates, and so on. Then save."),
        ("You can disable it.", {"disable": "turn off"}, "You can turn it off."),
        ("Install the CLI tool.", {"CLI": "command-line tool"}, "Install the command-line tool."),
        ("All employees must sign.", {"employee": "team member"}, "All team members must sign."),
    ],
)
def test_the_grammar_follows_a_replacement(source, swaps, expected):
    assert fixed("a.md", source, swaps) == expected


@pytest.mark.parametrize(
    ("source", "term", "replacement", "reason"),
    [
        ("Your login expires.", "login", "sign in", "another part of speech"),
        ("Run the setup again.", "setup", "set up", "another part of speech"),
        ("Open the log in a text editor.", "log in", "sign in", "another part of speech"),
        ("The permit was issued in May.", "issue", "problem", "another part of speech"),
        ("Allow responses above the limit.", "above", "preceding", "another part of speech"),
        ("See the details above.", "above", "preceding", "another part of speech"),
        ("See the table below for more.", "below", "following", "another part of speech"),
        ("It supports Google Cloud Storage.", "Cloud", "GCP", "name"),
        ("It failed in application.Sphinx at times.", "application", "app", "identifier"),
        ("The url filter is used as in `page.url|url`.", "url", "URL", "identifier"),
        ("A Command Line Interface (CLI) takes text.", "CLI", "terminal", "name"),
        ("We call this the application or just app for short.", "application", "app", "name"),
        ("Write a regex (regular expression) here.", "regex", "regular expression", "name"),
        ("Add a whitelist, also known as an allowlist.", "whitelist", "allowlist", "name"),
    ],
)
def test_a_term_is_left_where_its_entry_surely_does_not_apply(source, term, replacement, reason):
    outcome = surveyed(source, entry(term, replacement))
    assert outcome.document.source == source
    assert not outcome.doubts
    assert [left.reason for left in outcome.skipped] == [reason]


@pytest.mark.parametrize(
    ("source", "term", "replacements", "options"),
    [
        ("Plugins add functionality.", "functionality", ("feature",), ("Plugins add features.",)),
        ("Use its functionality.", "functionality", ("feature",), ("Use its feature.", "Use its features.")),
        ("Test the application or app store.", "application", ("app",), ("Test the app or app store.",)),
        ("Disable logs.", "disable", ("turn off", "off"), ("Turn off logs.",)),
        ("See the above table.", "above", ("preceding",), ("See the preceding table.",)),
        ("As shown above.", "above", ("preceding", "earlier"), ("As shown earlier.",)),
    ],
)
def test_the_model_is_offered_only_what_can_stand_there(source, term, replacements, options):
    outcome = surveyed(source, Entry(term, replacements, "here"))
    (query,) = outcome.doubts.values()
    assert query.options == options


def test_a_mass_noun_before_another_noun_may_stay_singular():
    outcome = surveyed("Run functionality tests.", entry("functionality", "feature"))
    (query,) = outcome.doubts.values()
    assert query.options[0] == "Run feature tests."


def test_only_a_verb_after_the_term_may_follow_its_number():
    outcome = surveyed("If they add functionality, those fail.", entry("functionality", "feature"))
    (query,) = outcome.doubts.values()
    assert all(option.endswith(", those fail.") for option in query.options)


def test_a_word_between_two_blocks_of_code_is_no_identifier():
    source = "```\nrun\n```\n\nThe above command is short.\n\n```\nstop\n```\n"
    assert fixed("a.md", source, {"above": "preceding"}) == source.replace("above", "preceding")


def test_each_part_of_speech_takes_its_own_entry():
    noun = entry("login", "sign-in", pos="noun", always=True)
    verb = entry("login", "sign in", pos="verb", always=True)
    outcome = surveyed("Your login expires, so please login again.", noun, verb)
    assert outcome.document.source == "Your sign-in expires, so please sign in again."


def test_a_phrasal_verb_that_may_be_a_noun_and_a_preposition_is_asked_about_though_it_must_always_go():
    outcome = mended("a.md", "Open the error log in a text editor.", {"log in": "sign in"})
    assert not outcome.changes
    assert [(query.kind, query.sentence) for query in outcome.doubts.values()] == [
        ("part of speech", "Open the error [log] in a text editor.")
    ]


@pytest.mark.parametrize(
    ("term", "replacement", "expected"),
    [
        ("colour", "color", True),
        ("e-mail", "email", True),
        ("file name", "filename", True),
        ("github", "GitHub", True),
        ("filling", "filing", False),
        ("whitelist", "allowlist", False),
        ("check", "cheque", False),
        ("login", "log in", False),
        ("slack", "Slack", False),
    ],
)
def test_only_a_respelling_is_replaced_unasked(term, replacement, expected):
    assert is_respelling(term, replacement) == expected
    outcome = surveyed(f"We {term} here.", entry(term, replacement))
    assert bool(outcome.changes) == expected
    assert bool(outcome.doubts) != expected
