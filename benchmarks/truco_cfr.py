"""Tabular counterfactual regret minimisation for two players, as a yardstick for `hard`'s training.

    python benchmarks/truco_cfr.py HANDS RIVAL...

Trains by linear CFR with external sampling, on the scores and match chances that `hard` trains on,
then plays each RIVAL. It needs the `training` dependency group. To keep the table small, a turn is
two choices: on the envido, knowing the count, and then on the tricks, knowing the cards.
"""

from time import process_time

import click
import numpy as np
from strength import FIRST_TABLE_SEED, play_seeds, player_named, share, strength

from arena_bots.truco import table as t
from arena_bots.truco.features import level_of
from arena_bots.truco.policy import load_policy, policy_path
from arena_bots.truco.reading import moves_of, table_of
from arena_bots.truco.training import hands, sparring
from arena_bots.truco.training.compiling import compiled, inner

SLOTS = 4_194_301
BATCH = 2000
MATCHES = 1000
ENVIDOS = 1 << t.ENVIDO | 1 << t.REAL_ENVIDO | 1 << t.FALTA_ENVIDO
SAY_NOTHING = 0
NEED_CLASS = np.searchsorted([1, 2, 3, 6, 11, 18], np.arange(t.MAX_NEED + 1))
BAND = np.array([1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 4, 4, 0])


@inner
def situation(row, on_envido):
    """The key of what the seat to act goes by, and its moves as bits."""
    seat, moves = row[t.TO_ACT], t.sensible_moves(row)
    key = (seat * 12 + row[t.CALL] + 1) * 2 + row[t.IN_TRICK]
    if on_envido:
        if row[t.CALL] in (t.NONE, t.RAISE):
            moves = moves & ENVIDOS | 1 << SAY_NOTHING
        key = (key * 7 + NEED_CLASS[row[t.NEED]]) * 7 + NEED_CLASS[row[t.NEED + 1]]
        key = (key * t.CHAINS + row[t.CHAIN]) * 34 + row[t.COUNT + seat]
    else:
        moves &= ~ENVIDOS
        key = (key * 5 + min(row[t.NEED], 4)) * 5 + min(row[t.NEED + 1], 4)
        key = (key * 5 + row[t.STAKE]) * 3 + row[t.RAISER] + 1
        key = (key * 4 + row[t.TAKER] + 1) * 4 + row[t.TAKER + 1] + 1
        for place in range(3):
            key = key * 15 + level_of(row[t.HELD + 3 * seat + place]) + 1
        key = (key * 15 + t.top_level(row, 0) + 1) * 15 + t.top_level(row, 1) + 1
        last = row[t.PLAYED + 3 * (1 - seat) + row[t.TRICK] - 1] if row[t.TRICK] else t.NONE
        key = (key * 5 + BAND[level_of(last)]) * 2 + int(row[t.SAID + 1 - seat] >= 27)
    return (key * 2048 + moves) * 2 + int(on_envido), moves


@inner
def slot_of(keys, key):
    slot = key % SLOTS
    while keys[slot] != 0 and keys[slot] != key:
        slot = (slot + 1) % SLOTS
    keys[slot] = key
    return slot


@compiled
def walk(rows, scratch, depth, envido_done, learner, weight, keys, sums, chances):
    """The learner's chance in the match from `rows[depth]`, trying every move of its own."""
    row, odds, values = rows[depth], scratch[depth, 0], scratch[depth, 1]
    if row[t.TO_ACT] == t.NONE:
        return hands.match_chance(row, chances, learner, 1)
    on_envido = t.envido_is_open(row) and envido_done == 0
    key, moves = situation(row, on_envido)
    regrets, played = sums[slot_of(keys, key), 0], sums[slot_of(keys, key), 1]
    total = 0.0
    for move in range(t.MOVES):
        odds[move] = max(regrets[move], 1e-12) if moves >> move & 1 else 0
        total += odds[move]
    is_learner, luck, drawn = row[t.TO_ACT] == learner, sparring.draw(row), t.NONE
    for move in range(t.MOVES):
        odds[move] /= total
        if moves >> move & 1 and luck >= 0:
            luck, drawn = luck - odds[move], move
        if not is_learner:
            played[move] += weight * odds[move]
    expected = 0.0
    for move in range(t.MOVES):
        if moves >> move & 1 and (is_learner or move == drawn):
            for column in range(len(row)):
                rows[depth + 1, column] = row[column]
            quiet = int(on_envido and move == SAY_NOTHING)
            if not quiet:
                t.make_move(rows[depth + 1], move)
            value = walk(rows, scratch, depth + 1, quiet, learner, weight, keys, sums, chances)
            values[move] = value
            expected += odds[move] * value if is_learner else value
    for move in range(t.MOVES):
        if is_learner and moves >> move & 1:
            regrets[move] += weight * (values[move] - expected)
    return expected


def train(deals):
    rng, chances = np.random.default_rng(1), load_policy(policy_path("2p"))["chances"]
    keys, sums = np.zeros(SLOTS, np.int64), np.zeros((SLOTS, 2, t.MOVES), np.float32)
    batch, rows = (np.zeros((size, sparring.ROW_WIDTH), np.int64) for size in (BATCH, 40))
    scratch = np.zeros((40, 2, t.MOVES))
    for step in range(1, deals // BATCH + 1):
        batch[:, sparring.LUCK] = rng.integers(1, sparring.LUCK_MODULUS, BATCH)
        hands.deal(batch, 2)
        for number, row in enumerate(batch):
            rows[0] = row
            walk(rows, scratch, 0, 0, number % 2, float(step), keys, sums, chances)
    return keys, sums


@click.command(help=__doc__)
@click.argument("deals", metavar="HANDS", type=click.IntRange(BATCH))
@click.argument("rivals", metavar="RIVAL...", nargs=-1, required=True)
def main(deals, rivals):
    keys, sums = train(deals)
    click.echo(f"{np.count_nonzero(keys):,} situations, {process_time():.0f} s of CPU")

    def decide(turn):
        row = table_of(turn.view)
        for on_envido in (True, False) if t.envido_is_open(row) else (False,):
            key, moves = situation(row, on_envido)
            allowed = [move for move in range(t.MOVES) if moves >> move & 1]
            # Sharpened as `hard` is, which drops the noise of the first iterations.
            odds = (sums[slot_of(keys, key), 1, allowed].astype(float) + 1e-9) ** 1.5
            move = turn.rng.choices(allowed, odds)[0]
            if not on_envido or move != SAY_NOTHING:
                break
        return next(action for action, its in moves_of(turn.view).items() if its == move)

    seeds = range(FIRST_TABLE_SEED, FIRST_TABLE_SEED + MATCHES // 2)
    for rival in rivals:
        played = play_seeds("truco-2p-15", decide, player_named(rival), seeds)
        click.echo(f"truco-2p-15 CFR against {rival}: {share(strength(played))}")


if __name__ == "__main__":
    main()
