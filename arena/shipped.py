"""Where the files that are not Python live: inside an installed wheel, or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parent

WEB = _ROOT / "web"
PROTOS = _ROOT / "protos"
STARTERS = _ROOT / "bots" / "starters"
