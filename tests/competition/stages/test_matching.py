"""Swiss scores are as close as they can be."""

from functools import cache
from itertools import combinations
from random import Random

import rustworkx

from arena.competition.stages.matching import best_pairs


def history(chance, scores, rounds):
    """Rivals are near in rank, which is what gets in a pairing's way."""
    met = [set() for _ in scores]
    for _ in range(rounds):
        order = sorted(range(len(scores)), key=lambda place: place + chance.gauss(0, 3))
        for one, other in zip(order[::2], order[1::2], strict=True):
            met[one].add(other)
            met[other].add(one)
    return met


def cost(scores, met, pairs):
    if pairs is None:
        return None
    assert sorted(entrant for pair in pairs for entrant in pair) == list(range(len(scores)))
    assert not any(other in met[one] for one, other in pairs)
    return sum((scores[one] - scores[other]) ** 2 for one, other in pairs)


def least_of_all(scores, met):
    @cache
    def least(left):
        if not left:
            return 0
        first, *rest = left
        costs = [
            (scores[first] - scores[rival]) ** 2 + others
            for rival in rest
            if rival not in met[first]
            and (others := least(tuple(each for each in rest if each != rival))) is not None
        ]
        return min(costs, default=None)

    return least(tuple(range(len(scores))))


def test_a_small_field_is_paired_as_well_as_by_trying_everything():
    chance, found = Random(1), set()
    for _ in range(300):
        scores = sorted(
            (chance.randint(0, 8) for _ in range(2 * chance.randint(1, 6))), reverse=True
        )
        met = history(chance, scores, chance.randint(0, 12))
        found.add(least := least_of_all(scores, met))
        assert cost(scores, met, best_pairs(scores, met)) == least
    assert None in found


def test_cutting_the_graph_down_loses_nothing_against_the_whole_graph():
    chance = Random(2)
    for _ in range(60):
        groups = [chance.choice([1, 1, 2, 3, 5, 30, 61]) for _ in range(chance.randint(1, 8))]
        levels = sorted(chance.sample(range(14), len(groups)), reverse=True)
        scores = [level for level, size in zip(levels, groups, strict=True) for _ in range(size)]
        scores += scores[-1:] * (len(scores) % 2)
        met = history(chance, scores, chance.randint(0, 5))
        graph = rustworkx.PyGraph()
        graph.add_nodes_from(scores)
        graph.add_edges_from(
            [
                (one, other, 1000 - (scores[one] - scores[other]) ** 2)
                for one, other in combinations(range(len(scores)), 2)
                if other not in met[one]
            ]
        )
        whole = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
        whole = whole if 2 * len(whole) == len(scores) else None
        assert cost(scores, met, best_pairs(scores, met)) == cost(scores, met, whole)


def test_the_top_half_of_a_score_group_meets_its_bottom_half():
    assert best_pairs([0] * 40, [set()] * 40) == [(top, top + 20) for top in range(20)]
