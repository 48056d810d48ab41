"""Finding every message that needs translating. `make messages` runs this."""

import ast
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po

from arena.shipped import WEB
from arena.site.i18n import LANGUAGES, SOURCE_LANGUAGE, catalogue_path
from arena.site.rendering import environment

_PACKAGE = Path(__file__).parents[1]
_ERRORS = ("Invalid", "NotFound", "Refused", "Forbidden", "Unauthorized", "TooMany")
# How many of each function's first arguments are text.
_TEXTS = {"ngettext": 2, "pgettext": 2, **dict.fromkeys(("_", "gettext", "Phrase", *_ERRORS), 1)}

_Call = tuple[int, str, tuple[object, ...]]
"""A line, the function called on it, and its arguments: None for one that is not constant."""


def extract(package: Path = _PACKAGE, templates: Path = WEB / "templates") -> Catalog:
    """Every message, untranslated, in the order of the files and their lines."""
    found = Catalog()
    sources = (package, "*.py", _python), (package, "*.html", _jinja), (templates, "*.html", _jinja)
    for root, pattern, calls_in in sources:
        for path in sorted(root.rglob(pattern)):
            place = [(path.relative_to(root.parent).as_posix(), 0)]
            calls = sorted(calls_in(path.read_text(encoding="utf-8")), key=lambda call: call[0])
            for _, function, arguments in calls:
                wanted = _TEXTS.get(function, 0)
                texts = [text for text in arguments[:wanted] if isinstance(text, str) and text]
                if not texts or len(texts) < wanted:
                    continue
                if function == "pgettext":
                    found.add(texts[1], locations=place, context=texts[0])
                else:
                    found.add(tuple(texts) if wanted == 2 else texts[0], locations=place)
    return found


def _python(source: str) -> Iterator[_Call]:
    # Babel's own extractor would take the `"a"` of `Invalid("a" + b)` for a message.
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call):
            function = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
            constants = (a.value if isinstance(a, ast.Constant) else None for a in node.args)
            if function == "tell":
                # `Names.tell` takes a seat, and then two messages.
                yield from ((node.lineno, "_", (message,)) for message in constants)
            else:
                yield node.lineno, str(function), tuple(constants)


def _jinja(source: str) -> Iterator[_Call]:
    for line, function, texts in environment().extract_translations(source):  # type: ignore[attr-defined]
        yield line, function, texts if isinstance(texts, tuple) else (texts,)


def updated(existing: bytes, code: str, messages: Catalog) -> bytes:
    """A catalogue with just these messages, and the translations that it already had for them.

    It holds no date or line number, so it changes only when the messages do.
    """
    catalogue = read_po(BytesIO(existing), locale=code, abort_invalid=True)
    catalogue.update(messages, no_fuzzy_matching=True)
    header = (
        'msgid ""\nmsgstr ""\n'
        f'"Language: {code}\\n"\n'
        '"Content-Type: text/plain; charset=utf-8\\n"\n'
        f'"Plural-Forms: {catalogue.plural_forms}\\n"\n\n'
    )
    body = BytesIO()
    write_po(body, catalogue, 100, omit_header=True, ignore_obsolete=True, include_lineno=False)
    return header.encode() + body.getvalue().rstrip() + b"\n"


def main() -> None:
    messages = extract()
    for code in sorted(LANGUAGES.keys() - {SOURCE_LANGUAGE}):
        path = catalogue_path(code)
        path.parent.mkdir(parents=True, exist_ok=True)
        written = updated(path.read_bytes() if path.exists() else b"", code, messages)
        path.write_bytes(written)
        entries = [entry for entry in read_po(BytesIO(written)) if entry.id]
        lacking = sum(not entry.string or "" in tuple(entry.string) for entry in entries)
        print(f"{path}: {len(entries)} messages, {lacking} to translate")


if __name__ == "__main__":
    main()
