"""The card sprites hold every drawing that pages ask for, in a form every browser can use."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

STATIC = Path(__file__).parents[2] / "web" / "static"
SPRITES = ["cards/spanish.svg", "cards/french.svg"]
RANKS = [1, 2, 3, 4, 5, 6, 7, 10, 11, 12]
SUITS = "oceb"
FLAT_TAGS = {"svg", "defs", "symbol", "g", "use", "path", "rect", "circle"}


def elements(name):
    return list(ElementTree.parse(STATIC / name).iter())


def tag(element):
    return element.tag.removeprefix("{http://www.w3.org/2000/svg}")


@pytest.mark.parametrize("name", SPRITES)
def test_a_sprite_has_every_card_the_back_and_the_suits(name):
    expected = {f"card-{rank}{suit}": "0 0 200 310" for rank in RANKS for suit in SUITS}
    expected["back"] = "0 0 200 310"
    expected |= {f"suit-{suit}": "0 0 100 100" for suit in SUITS}
    symbols = [element for element in elements(name) if tag(element) == "symbol"]
    assert {symbol.get("id"): symbol.get("viewBox") for symbol in symbols} == expected


@pytest.mark.parametrize("name", SPRITES)
def test_every_reference_finds_exactly_one_shape(name):
    drawing = elements(name)
    targets = [f"#{element.get('id')}" for element in drawing if element.get("id")]
    references = {element.get("href") for element in drawing if tag(element) == "use"}
    assert len(targets) == len(set(targets))
    assert references - set(targets) == set()


@pytest.mark.parametrize("name", SPRITES)
def test_a_card_shows_its_own_rank_and_suit(name):
    by_id = {element.get("id"): element for element in elements(name)}
    for suit in SUITS:
        for rank in RANKS:
            parts = [part.get("href") for part in by_id[f"card-{rank}{suit}"]]
            assert {f"#base-{suit}", f"#index-{rank}"} <= set(parts)
            if 2 <= rank <= 7:
                assert parts.count(parts[1]) == rank, f"pips of {rank}{suit}"


@pytest.mark.parametrize("name", [*SPRITES, "logo.svg"])
def test_drawings_need_nothing_that_a_strict_content_policy_blocks(name):
    for element in elements(name):
        assert tag(element) in FLAT_TAGS
        assert "style" not in element.attrib
        assert not any("url(" in value for value in element.attrib.values())
