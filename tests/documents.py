"""The examples of the manual."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
README = "../README.md"
PAGES = [README, *sorted(path.name for path in DOCS.glob("*.md"))]

# The shell blocks that no test runs, by their page and the start of their first command.
NOT_RUN = {
    (README, "make demo"): "`make test` is this suite; test_wheel.py runs `arena demo`",
    (README, "uv tool install"): "it takes a commit, not this tree; test_wheel.py takes the wheel",
    ("contests.md", "arena league publish"): "it needs a site; test_publishing.py runs it",
    ("developing.md", "uv run pytest tests/simulation"): "it is long; the tests run both smaller",
    ("developing.md", "uv sync --group training"): "it trains, and replaces the shipped policies",
    ("developing.md", "export OPENBLAS"): "it trains, and replaces the shipped policies",
    ("measurements.md", "python -m arena_bots.truco.training exploit"): "it trains for a long time",
    ("operating.md", "ARENA_TURN_SECRET"): "it is for a TURN server",
    ("operating.md", 'echo "POSTGRES_PASSWORD'): "it needs a Docker engine; see test_compose.py",
    ("operating.md", "docker build"): "it needs a Docker engine",
    ("training.md", "pip install"): "it needs PyTorch, and trains for minutes",
    ("writing-a-bot.md", "pip install"): "each site fills it in; test_guide.py runs a site's",
}


def text_of(page):
    return (DOCS / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", text_of(page), re.MULTILINE | re.DOTALL)


def shell_blocks(page):
    """The commands of each block, one to a line, without prompts, comments or output."""
    scripts = [(block, "") for block in blocks(page, "(?:sh|bash|shell)")]
    sessions = [(block, r"\$ ") for block in blocks(page, "console")]
    return [
        re.findall(rf"^ *{prompt}([^#\s].*?)(?: +#.*)?$", block.replace("\\\n", ""), re.MULTILINE)
        for block, prompt in scripts + sessions
    ]


def commands(page):
    """Those that a test must run."""
    excused = tuple(start for listed, start in NOT_RUN if listed == page)
    to_run = (block for block in shell_blocks(page) if not block[0].startswith(excused))
    return [line for block in to_run for line in block]


def save_files(page, folder):
    """Writes each example whose first line is a comment with a file's name."""
    for block in blocks(page, "(?:python|toml)"):
        if named := re.match(r"# (\w+\.\w+)\n", block):
            (folder / named[1]).write_text(block, encoding="utf-8")
