"""Every message is translated, and a translation can stand wherever its source does."""

import re

import pytest
from babel.messages.pofile import read_po

from arena.server.extracting import extract
from arena.site import i18n
from arena.site.wording import the_card

# Placeholders, code with its content, tags, and a percent sign, which breaks formatting if bare.
KEPT = re.compile(r"%\(\w+\)\w|%%?|\{\w*\}|<code>.*?</code>|`.*?`|<[^>]*>")


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def kept(text):
    return [sorted(KEPT.findall(form)) for form in forms(text)]


@pytest.fixture(scope="module", params=sorted(i18n.LANGUAGES.keys() - {i18n.SOURCE_LANGUAGE}))
def catalogue(request):
    with i18n.catalogue_path(request.param).open("rb") as source:
        return read_po(source, locale=request.param)


def test_every_message_has_a_translation_that_is_not_fuzzy(catalogue):
    def is_translated(message):
        entry = catalogue.get(message.id, message.context)
        if entry is None or entry.fuzzy or entry.id != message.id:
            return False
        return all(forms(entry.string))

    lacking = [message.id for message in extract() if message.id and not is_translated(message)]
    assert lacking == [], "run `make messages`, and translate these"


def test_translations_keep_their_placeholders_and_markup(catalogue):
    translated = [entry for entry in catalogue if entry.id and all(forms(entry.string))]
    assert translated
    assert [entry.id for entry in translated if kept(entry.id) != kept(entry.string)] == []


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("en", ["the ace of oros", "the 7 of copas", "the sota of bastos", "the rey of espadas"]),
        ("es", ["el as de oros", "el 7 de copas", "la sota de bastos", "el rey de espadas"]),
    ],
)
def test_each_card_takes_its_own_article(code, names):
    token = i18n.language.set(code)
    try:
        assert [the_card(card) for card in ("1o", "7c", "10b", "12e")] == names
    finally:
        i18n.language.reset(token)
