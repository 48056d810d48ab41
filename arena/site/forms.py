"""Reading a posted form, and sending the browser on afterwards."""

import re
from collections.abc import Iterable
from functools import cache, partial
from io import BytesIO
from typing import Any, TypeVar, cast
from urllib.parse import parse_qsl, quote

import msgspec
from litestar import Response
from litestar.datastructures import MultiDict
from msgspec import Struct, inspect
from multipart import MultipartParser  # type: ignore[import-untyped]

from arena.core.errors import Invalid
from arena.core.uploads import parse_aside
from arena.errors import Phrase
from arena.site.addresses import AnyRequest

MAX_BODY_BYTES = 64 * 1024
"""Of any request. A route that takes a file sets its own `request_max_body_size`."""
MAX_FIELDS = 5000
"""A roster's preview has one for each row."""

# A move must not wait for a thread, nor behind somebody's upload.
_PARSED_IN_PLACE_BYTES = 4 * 1024
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_UNTICKED = ("", "0", "false", "off")

Form = TypeVar("Form", bound=Struct)


async def read_form(request: AnyRequest, shape: type[Form]) -> Form:
    """The form as a struct, or `Invalid` naming the field. Fields that it lacks are ignored.

    A `bool` is a checkbox, and a list takes every value sent; otherwise the last value counts. A
    blank is None where that is allowed, and the default for anything else but a `str`.
    """
    posted = await _posted(request)
    values = {}
    for field, kind in _fields_of(shape):
        sent = posted.getall(field.encode_name, [])
        try:
            value = _value_of(sent, field.type, kind)
        except msgspec.ValidationError:
            raise Invalid(
                Phrase("the form's field “%(field)s” cannot hold that", field=field.encode_name)
            ) from None
        if value is not msgspec.UNSET:
            values[field.name] = value
        elif field.required and isinstance(kind, inspect.BoolType):
            values[field.name] = False
        elif field.required:
            raise Invalid(Phrase("the form lacks its field “%(field)s”", field=field.encode_name))
    return shape(**values)


async def typed_in(request: AnyRequest) -> dict[str, str]:
    """All of a form's text by name, as it was typed, so that a refusal can show it again."""
    posted = await _posted(request)
    typed = {name: value for name, value in posted.multi_items() if isinstance(value, str)}
    if any(map(_NOT_TEXT.search, typed.values())):
        raise Invalid("the form could not be read as text")
    return typed


async def uploaded(request: AnyRequest) -> bytes:
    """The form's `file`, which is empty if none was chosen."""
    upload = (await _posted(request)).get("file")
    return upload if isinstance(upload, bytes) else b""


async def pasted_or_uploaded(request: AnyRequest) -> bytes | str:
    """The form's `file` or, without one, its `text`."""
    if upload := await uploaded(request):
        return upload
    if not (text := (await typed_in(request)).get("text", "")).strip():
        raise Invalid("paste the text or choose a file")
    return text


async def _posted(request: AnyRequest) -> MultiDict[str | bytes]:
    """Litestar's own reader caches whole bodies, and lets each part choose a costly codec."""
    if "form" not in request.state:
        body = await request.body()
        parse = partial(_parse, body, *request.content_type)
        is_small = len(body) <= _PARSED_IN_PLACE_BYTES
        request.state.form = parse() if is_small else await parse_aside(parse)
    return cast(MultiDict[str | bytes], request.state.form)


def _parse(body: bytes, kind: str, options: dict[str, str]) -> MultiDict[str | bytes]:
    """Text is UTF-8, as our pages send it. A file's content stays bytes."""
    fields: Iterable[tuple[str, str | bytes]] = ()
    try:
        if kind == "application/x-www-form-urlencoded":
            text = body.decode("latin-1")
            fields = parse_qsl(text, keep_blank_values=True, max_num_fields=MAX_FIELDS)
        elif kind == "multipart/form-data" and body:
            boundary, size = options.get("boundary", ""), len(body)
            parts = MultipartParser(
                BytesIO(body), boundary, part_limit=MAX_FIELDS, spool_limit=size
            )
            fields = [(p.name, p.raw if p.filename else p.raw.decode()) for p in parts]
    except ValueError:
        raise Invalid(
            Phrase("this is not a form of up to %(limit)s fields of UTF-8 text", limit=MAX_FIELDS)
        ) from None
    return MultiDict(fields)


def see_other(path: str) -> Response[Any]:
    """The answer to a form that worked: go to this page of the site."""
    return Response(b"", status_code=303, headers={"location": local_path(path)})


def local_path(path: str | None, otherwise: str = "/") -> str:
    """An address that somebody supplied, if it is on this site, made fit for a header."""
    if not path or not re.fullmatch(r"/(?![/\\])[^\x00-\x1f\x7f\ud800-\udfff]{0,2000}", path):
        return otherwise
    return quote(path, safe="/?#&=%+:@,;~")


@cache
def _fields_of(shape: type[Struct]) -> list[tuple[msgspec.structs.FieldInfo, inspect.Type]]:
    return [(field, inspect.type_info(field.type)) for field in msgspec.structs.fields(shape)]


def _value_of(sent: list[Any], annotation: Any, kind: inspect.Type) -> Any:
    if any(not isinstance(text, str) or _NOT_TEXT.search(text) for text in sent):
        raise msgspec.ValidationError
    if not sent:
        return msgspec.UNSET
    if isinstance(kind, inspect.CollectionType):
        return msgspec.convert(sent, annotation, strict=False)
    text = sent[-1]
    if isinstance(kind, inspect.BoolType):
        return text.lower() not in _UNTICKED
    if not text and isinstance(kind, inspect.UnionType) and kind.includes_none:
        return None
    if not text and not isinstance(kind, inspect.StrType):
        return msgspec.UNSET
    return msgspec.convert(text, annotation, strict=False)
