"""Plays a league's stages with made-up results, as the site would with real ones."""

from random import Random

from msgspec.structs import replace

from arena.competition.stages.progress import final_ranking, next_step
from arena.competition.stages.state import Draw, Result, Seed, Side, StageState
from arena.competition.terms import terms_from

DRAW_SEED = "5eed"


def league(*stages, variant="truco-2p-15", **keys):
    return terms_from({"name": "Cup", "variant": variant, "stages": list(stages), **keys})


def field(count):
    """Each is known by its seed."""
    return tuple(Seed(str(number), f"No. {number:04}") for number in range(1, count + 1))


def first_stage(terms, count):
    return StageState(terms, 1, field(count), (), DRAW_SEED)


def result(pairing, *winners, margin=5):
    """`winners` has the winner of each match."""
    sides = []
    for entrant in pairing.entrants:
        won, lost = winners.count(entrant), len(winners) - winners.count(entrant)
        ahead = tuple(won * (rival != entrant) for rival in pairing.entrants)
        scores = (15 * won + (15 - margin) * lost, 15 * lost + (15 - margin) * won)
        sides.append(Side(won, *scores, ahead=ahead))
    return Result(pairing, True, len(winners), tuple(sides))


def no_show(pairing):
    return Result(pairing, True, pairing.matches, (Side(),) * len(pairing.entrants))


def favourite_wins(pairing):
    return result(pairing, *[min(pairing.entrants, key=int)] * (pairing.to_win or pairing.matches))


def by_chance(chance: Random, no_shows=0.0):
    def decide(pairing):
        if chance.random() < no_shows:
            return no_show(pairing)
        winners = []
        while len(winners) < pairing.matches:
            winners.append(chance.choice(pairing.entrants))
            if winners.count(winners[-1]) == pairing.to_win:
                break
        return result(pairing, *winners, margin=chance.randint(1, 2))

    return decide


def withdrawn(state, *entrants, status="withdrawn"):
    seeds = (replace(s, status=status) if s.id in entrants else s for s in state.field)
    return replace(state, field=tuple(seeds))


def played(state, draw, decide=favourite_wins):
    new = (Result(each) if each.is_bye else decide(each) for each in draw.pairings)
    return replace(state, results=(*state.results, *new))


def play_stage(state, decide=favourite_wins, between=lambda state: state, watch=lambda *_: None):
    """`between` may change the field after each round, and `watch` sees every draw."""
    while isinstance(step := next_step(state), Draw):
        watch(state, step)
        state = between(played(state, step, decide))
    return replace(state, is_over=True), step


def play_league(terms, count, *how):
    states, seeds = [], field(count)
    for number in range(1, len(terms.all_stages) + 1):
        state, over = play_stage(StageState(terms, number, seeds, (), DRAW_SEED), *how)
        states.append(state)
        seeds = over.goes_on
    return states, final_ranking(states)
