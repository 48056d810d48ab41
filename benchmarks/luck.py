"""How many matches are saved by taking the luck out of results, and what that costs.

    python benchmarks/luck.py saving targets
    python benchmarks/luck.py cost [VARIANT]

The saving is the variance of raw results over that of adjusted ones, with a 95% interval. Every
match is on fresh deals that no fit has seen, and the first bot changes sides.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import click
import numpy as np
from cheap_bots import cheap_bots, league_command, played_in
from measuring import hardware, report
from msgspec import Struct
from strength import player_named

from arena import shipped
from arena.games import VARIANTS
from arena.protocol.messages import MAX_BATCH
from arena.referee.luck import total_luck
from arena.workshop.luck.playing import play_match


class Row(Struct, frozen=True):
    variant: str
    bot: str
    rival: str
    matches: int
    target: float | None = None

    def __str__(self) -> str:
        return f"{self.variant}, {self.bot} against {self.rival}"


TABLES = {
    "targets": [
        Row("truco-2p-15", "normal", "normal", 4000, 4.5),
        Row("truco-2p-15", "hard", "normal", 3000, 2.6),
        Row("tute-4p-3", "normal", "easy", 2000, 2.6),
        Row("tute-2p-3", "normal", "easy", 2000, 1.8),
    ],
    "unseen": [
        Row("truco-2p-15", "easy", "starter", 1000),
        Row("truco-2p-15", "always-raises", "always-accepts", 1000),
        Row("truco-2p-15", "random", "random", 1000),
        Row("tute-4p-3", "starter", "starter", 1000),
        Row("tute-4p-3", "random", "random", 1000),
        Row("tute-2p-3", "starter", "starter", 1000),
        Row("tute-2p-3", "random", "random", 1000),
        Row("tute-2p-3", "hard", "hard", 60),
    ],
    "variants": [Row(name, "easy", "starter", 300) for name in VARIANTS],
}
LEAGUE_MATCHES = 1500
# Runs `arena`, and prints the processor time that luck took for each group of results.
TIMED_LEAGUE = """
import atexit, sys, time
from arena.referee import luck

def timed(matches, untimed=luck.luck_of_matches):
    began = time.thread_time()
    figures = untimed(matches)
    spent.append(time.thread_time() - began)
    return figures

luck.luck_of_matches, spent = timed, []
atexit.register(lambda: print(time.process_time(), *spent))
from arena.cli import main
sys.exit(main())
"""


def results_and_luck(row: Row) -> tuple[np.ndarray, np.ndarray]:
    starter = str(shipped.STARTERS / "python" / "bot.py")
    bot, rival = (player_named(starter if n == "starter" else n) for n in (row.bot, row.rival))
    variant, results, luck = VARIANTS[row.variant], [], []
    for seed in range(row.matches):
        side = seed % variant.sides
        by_side = [bot if own == side else rival for own in range(variant.sides)]
        played = play_match(variant, by_side, f"benchmark {row} {seed}")
        results.append(played[-1].score[side] == variant.target)
        luck.append(total_luck(variant, [example.hand for example in played])[side])
    return np.array(results, float), np.array(luck)


@click.group(help=__doc__)
def main() -> None:
    print(hardware())


@main.command()
@click.argument("table", type=click.Choice(list(TABLES)))
@click.option("--only", default="", help="Keep rows whose 'VARIANT, BOT against RIVAL' has this.")
def saving(table: str, only: str) -> None:
    """Measure a table of docs/measurements.md."""
    met = []
    for row in (row for row in TABLES[table] if only in str(row)):
        results, luck = results_and_luck(row)
        adjusted = results - luck
        again = np.random.default_rng(0).integers(row.matches, size=(1000, row.matches))
        low, high = np.percentile(results[again].var(1) / adjusted[again].var(1), [2.5, 97.5])
        what = (
            f"{row}, {row.matches} matches, {results.mean():.1%} won, mean luck "
            f"{luck.mean():+.3f} ± {1.96 * luck.std() / row.matches**0.5:.3f}, "
            f"saving {low:.2f} to {high:.2f}"
        )
        met.append(report(what, results.var() / adjusted.var(), "×", at_least=row.target))
    sys.exit(0 if all(met) else 1)


@main.command()
@click.argument("variant", type=click.Choice(list(VARIANTS)), default="truco-2p-15")
def cost(variant: str) -> None:
    """Time it within the quickest league of league.py, against all that its process does."""
    with (
        cheap_bots(max_batch=MAX_BATCH, max_calls=1, rash=False) as bots,
        tempfile.TemporaryDirectory() as scratch,
    ):
        command = [*map(str, league_command(Path(scratch), bots, LEAGUE_MATCHES, variant))]
        arguments = command[command.index("league") :]
        printed = subprocess.check_output([sys.executable, "-c", TIMED_LEAGUE, *arguments])
        played_in(Path(scratch), LEAGUE_MATCHES)
    whole, loading, *spent = map(float, printed.splitlines()[-1].split())
    report("The first results, which load the estimate", loading * 1000, "ms")
    report("Each later match", sum(spent) / LEAGUE_MATCHES * 1000, "ms")
    share = 100 * (loading + sum(spent)) / whole
    sys.exit(0 if report("Of the league's processor time", share, "%", at_most=5) else 1)


if __name__ == "__main__":
    main()
