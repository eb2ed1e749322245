"""A shorter text keeps a claim with its hedge, negation and condition, or drops it whole."""

import pytest

from g2lc.meaning.qualifiers import lost_qualifiers

BATTERY = "The Nova speaker plays for 30 hours with the lights switched off, and charges in 80 minutes."


def lost(source, text):
    return [source[start:stop] for (start, stop), _ in lost_qualifiers(source, text)]


@pytest.mark.parametrize(
    ("source", "text", "words"),
    [
        (BATTERY, "The Nova speaker plays for 30 hours.", "with the lights switched off"),
        (BATTERY, "Nova plays 30 hours with the lights.", "with the lights switched off"),
        ("If it rains, the match moves indoors.", "The match moves indoors.", "If it rains"),
        ("Your plan renews each year unless you cancel.", "Your plan renews yearly.", "unless you cancel"),
        ("The plan renews unless you cancel.", "The plan renews if you cancel.", "unless you cancel"),
        ("Shipping is free on orders over $50.", "Free shipping.", "on orders over $50"),
        ("Get 20% off, for new customers only.", "Get 20% off.", "for new customers only"),
        ("Get a free mug while stocks last.", "Get a free mug.", "while stocks last"),
        ("Coffee is half price at participating stores.", "Half-price coffee.", "at participating stores"),
        ("It costs $1 for the first 3 months.", "It costs $1.", "for the first 3 months"),
        ("Entry is free (if you book online).", "Entry is free.", "if you book online"),
        ("Entry is free, but only if you book online.", "Entry is free.", "if you book online"),
        ("Entry is free if you are a student and live here.", "Entry is free if you are a student.", None),
        ("The drug shrank tumours in mice.", "The drug shrank tumours.", "in mice"),
        ("Only managers can approve refunds.", "Managers can approve refunds.", "Only"),
        ("Critics say the law will raise rents.", "The law will raise rents.", "say"),
        ("The law will raise rents, critics say.", "The law will raise rents.", "say"),
        ("According to the maker, the pump is silent.", "The pump is silent.", "According"),
        ("He allegedly stole the car.", "He stole the car.", "allegedly"),
        ("The drug may cause severe headaches.", "The drug causes headaches.", "may"),
        ("The drug may reduce back pain.", "The drug eases back pain.", "may"),
        ("It may ease pain and can cause nausea.", "It eases pain and can cause nausea.", "may"),
        ("The bridge is expected to open in June.", "The bridge opens in June.", "expected"),
        ("Some users lost their files.", "Users lost their files.", "Some"),
        ("Most orders arrive the next day.", "Orders arrive the next day.", "Most"),
        ("The drug is not approved for children.", "The drug is approved.", "not"),
        ("We don't store passwords or card numbers.", "We store passwords.", "don't"),
        ("No data was exposed. We may write again.", "Data was exposed. We may write.", "No"),
    ],
)
def test_a_kept_claim_needs_its_qualifier(source, text, words):
    found = lost(source, text)
    assert words in found if words else found


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (BATTERY, "The Nova speaker charges in 80 minutes."),
        (BATTERY, "Nova plays 30 hours with lights off."),
        (BATTERY, "Nova plays 30 hours without the lights."),
        ("The plan renews unless you cancel.", "The plan renews if you don't cancel."),
        ("You keep the rate as long as you pay your bill on time.", "You keep the rate if you pay on time."),
        ("Get 20% off, for new customers only.", "Only new customers get 20% off."),
        ("Get a free mug while stocks last.", "Free mug while supplies last."),
        ("Critics say the law will raise rents.", "Critics claim it will raise rents."),
        ("Police said a man was arrested on Monday.", "A man was arrested."),
        ("The drug may cause headaches, and it costs $5.", "The drug costs $5."),
        ("The drug may cause headaches.", "It can cause headaches."),
        ("You may return items by post.", "Return items by post."),
        ("The app works on phones but does not work on tablets.", "The app works on phones."),
        ("Do not drive after a dose.", "Avoid driving after a dose."),
        ("The room is not safe for children.", "The room is unsafe for children."),
        ("It is not only fast but also cheap.", "It is fast and cheap."),
        ("We have only 5 seats left.", "5 seats left."),
        ("It is the most popular phone on sale.", "It is a popular phone."),
        ("The shop opens on 5 May near the station.", "The shop opens near the station."),
        ("He was asleep when the fire started.", "He was asleep."),
        ("The mill may close, staff feared. The mill closed on Friday.", "The mill closed."),
    ],
)
def test_a_claim_that_is_kept_whole_or_dropped_whole_passes(source, text):
    assert lost(source, text) == []
