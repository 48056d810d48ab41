"""A Swiss round for two sides: the pairing with the least sum of squared score gaps.

Entrants are indices in order of rank. A complete graph of 2,048 is too slow to match, so it is
cut down in two ways that lose no optimum. Say that nobody has met more than `d` of the others.
Two pairs that overlap in score always gain by exchanging partners, unless that repeats a meeting.

- So no best pairing has a pair with more than `4d` entrants strictly between its scores: each of
  their pairs needs one of the `2d` old rivals to stop the exchange.
- And at most `2d + 1` of a score group are paired upwards, and as many downwards. Any `6d + 4` of
  the group can fill those places and still pair the rest among themselves (Dirac's theorem). So
  all but that many may be paired beforehand.
"""

from collections.abc import Iterator, Sequence, Set
from itertools import groupby

import rustworkx

Pair = tuple[int, int]


def best_pairs(scores: Sequence[int], met: Sequence[Set[int]]) -> list[Pair] | None:
    """Of an even number, with `scores` in falling order. None if somebody must meet again."""
    most_met = max(map(len, met), default=0)
    groups = list(score_groups(scores))
    pairs = [pair for group in groups for pair in _beforehand(group, met, 6 * most_met + 4)]
    paired = {entrant for pair in pairs for entrant in pair}
    rest = [entrant for entrant in range(len(scores)) if entrant not in paired]
    group_of = [group for group in groups for _ in group]

    # Each aim outweighs all of the next: squared gaps, then gaps, then the customary order.
    minor = len(scores) ** 2
    major = minor * len(scores) * (max(scores, default=0) + 1)
    costs = []
    for node, upper in enumerate(rest):
        above = group_of[upper]
        for other, lower in enumerate(rest[node + 1 :], node + 1):
            below = group_of[lower]
            if below.start - above.stop > 4 * most_met:
                break
            if lower in met[upper]:
                continue
            gap = scores[upper] - scores[lower]
            # The top half of a group meets its bottom half, and its last meets the next's first.
            custom = lower - upper if gap else abs(lower - upper - len(above) // 2)
            costs.append((node, other, gap * gap * major + gap * minor + custom))

    ceiling = max((cost for *_, cost in costs), default=0) + 1
    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(rest)
    graph.add_edges_from([(node, other, ceiling - cost) for node, other, cost in costs])
    matched = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    if 2 * len(matched) < len(rest):
        return None
    return sorted(pairs + [(rest[min(nodes)], rest[max(nodes)]) for nodes in matched])


def score_groups(scores: Sequence[int]) -> Iterator[range]:
    start = 0
    for _, level in groupby(scores):
        stop = start + len(list(level))
        yield range(start, stop)
        start = stop


def _beforehand(group: range, met: Sequence[Set[int]], spare: int) -> list[Pair]:
    """Top half against bottom half, leaving at least `spare` unpaired, from both ends."""
    half = len(group) // 2
    pairs = [(upper, upper + half) for upper in group[:half] if upper + half not in met[upper]]
    ends = -(-spare // 4)
    return pairs[ends:-ends]
