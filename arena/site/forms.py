"""Reading a posted form, and sending the browser on afterwards."""

import re
from functools import cache
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
from litestar import Response
from litestar.datastructures import FormMultiDict
from msgspec import Struct, inspect

from arena.errors import Phrase
from arena.service.errors import Invalid
from arena.site.addresses import AnyRequest

MAX_BODY_BYTES = 64 * 1024
"""Of any request. A route that takes a file sets its own `request_max_body_size`."""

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


async def _posted(request: AnyRequest) -> FormMultiDict:
    try:
        return await request.form()
    except (ValueError, LookupError):
        raise Invalid("the form could not be read as text") from None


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
