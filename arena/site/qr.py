"""QR codes, for `macros/qr.html`."""

from functools import lru_cache

import segno
from markupsafe import Markup


@lru_cache(maxsize=64)
def qr_svg(text: str) -> Markup:
    """Black on white with its quiet zone in either theme, since not every phone reads another."""
    code = segno.make_qr(text, error="m")
    return Markup(code.svg_inline(omitsize=True, light="#fff", svgclass=None, lineclass=None))
