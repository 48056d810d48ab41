"""Gathering the messages to translate."""

from io import BytesIO

import pytest
from babel.messages.pofile import read_po

from arena.server.extracting import extract, updated
from arena.site.i18n import LANGUAGES, SOURCE_LANGUAGE, catalogue_path

PYTHON = """
_("plain"); i18n.ngettext("%(num)s card", "%(num)s cards", 2); pgettext("deck", "Spanish")
raise Refused(Phrase("seat %(seat)s " "is taken", seat=1))
raise Forbidden("not yours")
raise NotFound(f"no {thing}")
raise Invalid("half of " + it)
print("not a message"); file.tell()
names.tell(0, "%(name)s folds.", "You fold.")
"""
JINJA = """{{ _("100%% sure") }}{% trans n=1 %}Over
   two lines, {{ n }}{% endtrans %}{{ _(variable) }}"""


def extracted(tmp_path, python=PYTHON):
    for folder, name, text in (("code", "a.py", python), ("templates", "a.html", JINJA)):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / name).write_text(text)
    return extract(tmp_path / "code", tmp_path / "templates")


def test_constant_messages_are_found_in_code_and_templates(tmp_path):
    assert [(entry.context, entry.id) for entry in extracted(tmp_path) if entry.id] == [
        (None, "plain"),
        (None, ("%(num)s card", "%(num)s cards")),
        ("deck", "Spanish"),
        (None, "seat %(seat)s is taken"),
        (None, "not yours"),
        (None, "%(name)s folds."),
        (None, "You fold."),
        (None, "100%% sure"),
        (None, "Over two lines, %(n)s"),
    ]


def test_updating_keeps_translations_and_ignores_moved_lines(tmp_path):
    old = 'msgid "plain"\nmsgstr "llanísimo"\n\nmsgid "gone"\nmsgstr "ido"\n'.encode()
    first = updated(old, "es", extracted(tmp_path))
    assert read_po(BytesIO(first))["plain"].string == "llanísimo"
    assert b"gone" not in first and b"Date" not in first
    assert updated(first, "es", extracted(tmp_path, "\n\n" + PYTHON)) == first


@pytest.mark.slow
def test_every_translation_is_of_a_message_in_use_and_keeps_its_placeholders():
    in_use = extract()
    for code in LANGUAGES.keys() - {SOURCE_LANGUAGE}:
        catalogue = read_po(BytesIO(catalogue_path(code).read_bytes()), locale=code)
        assert [e.id for e in catalogue if e.id and in_use.get(e.id, e.context) is None] == []
        assert list(catalogue.check()) == []
