"""What the coach marks in bots' matches, and whether the marks are deserved.

    python benchmarks/coaching.py truco-2p-15 easy --matches 20 [--read] [--replays 20]

PLAYER, as in strength.py, has seat 0, and --rival the others. With --read it prints each mark.
With --replays, `hard` plays every seat so many times from both the move made and the better one, on
the true cards, to the end of the hand. Over many marks that measures what they really cost.
"""

import asyncio
from random import Random
from statistics import fmean, stdev
from time import process_time

import click
from msgspec.structs import replace
from strength import TURN_MS, Player, player_named

from arena.cli.tuning import tune_process
from arena.games import VARIANTS
from arena.games.chances import CERTAIN
from arena.referee import match as referee
from arena.referee.luck import estimate_for
from arena.referee.records import Record, record_of
from arena.sdk import Advice, Turn
from arena.site.looks import looks_of
from arena.workshop.replaying import PastTurn
from arena.workshop.reviewing import choices_of, costliest
from arena_bots import hard


def played(variant: str, player: Player, rival: Player, seed: int) -> Record:
    rng = Random(f"{variant} {seed}")
    seats = range(VARIANTS[variant].players)
    players = [referee.Player(id=str(n), name=str(n), luck=rng.getrandbits(50)) for n in seats]
    match = referee.Match(f"match{seed}", VARIANTS[variant], rng.randbytes(32), players)
    while (seat := match.state.to_act) is not None:
        choice = (rival if seat else player)(
            referee.turn_for(match.state, match.id, players, TURN_MS)
        )
        action = str(choice[0] if isinstance(choice, tuple) else choice)
        match.apply(referee.Entry(match.next_number, "action", seat, 0, action))
    return record_of(match)


def played_on(past: PastTurn, action: str, seed: int) -> float:
    """Seat 0's chance of winning the match once the hand is over."""
    state, rng = past.state.copy(), Random(seed)
    state.apply(action)
    while (seat := state.to_act) is not None:
        state.apply(
            hard.decide(replace(past.turn, view=state.view(seat), luck=rng.getrandbits(50)))
        )
    if state.winner is not None:
        return float(state.winner == 0)
    first = (state.first + 1) % state.variant.players
    return estimate_for(state.variant).chances(state.score, first)[0] / CERTAIN


async def advise(turn: Turn) -> Advice:
    return hard.advise(turn)


@click.command(help=__doc__)
@click.argument("variant", type=click.Choice(list(VARIANTS)), metavar="VARIANT")
@click.argument("player")
@click.option("--rival", default="normal", show_default=True)
@click.option("--matches", type=click.IntRange(1), default=20, show_default=True)
@click.option("--read", is_flag=True)
@click.option("--replays", type=click.IntRange(0), default=0)
def main(variant: str, player: str, rival: str, matches: int, read: bool, replays: int) -> None:
    tune_process()
    explain = looks_of(variant).why_costly
    said, found, clean, seconds = [], [], 0, 0.0
    for seed in range(matches):
        choices, _ = choices_of(played(variant, player_named(player), player_named(rival), seed), 0)
        seconds -= process_time()
        mistakes = asyncio.run(costliest(choices, advise, explain))
        seconds += process_time()
        clean += not mistakes
        for mistake in mistakes:
            view = mistake.view
            past = next(each for each in choices if each.turn.view == view)
            said.append(mistake.cost)
            gains = [
                played_on(past, mistake.better, n) - played_on(past, mistake.played, n)
                for n in range(replays)
            ]
            found += [fmean(gains)] if gains else []
            if read:
                why = " ".join(explain(mistake))
                where = f"{view.score} {' '.join(view.cards)} | {' '.join(view.actions[-5:])}"
                print(f"{mistake.cost:.0%} {where} | {mistake.played} → {mistake.better}: {why}")
    print(
        f"{variant} {player}: {clean} of {matches} matches clean, {len(said)} marks, "
        f"{seconds / matches:.2f} s a review"
    )
    if len(found) > 1:
        margin = 2 * stdev(found) / len(found) ** 0.5
        print(f"A mark's cost: said {fmean(said):.1%}, found {fmean(found):.1%} ± {margin:.1%}")


if __name__ == "__main__":
    main()
