"""A picture of chestX-KG."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import networkx as nx
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rexkg.analysis.style import COLOURS, STYLE, label
from rexkg.generation.knowledge import RELATIONS, ROOT, Triple

LOOKS: dict[str, Any] = dict(
    zip(RELATIONS, zip([COLOURS[-1], *COLOURS[:-1], "grey"], ["-", "--", ":", "-."] * 2, strict=True), strict=True)
)


def draw_triples(triples: Sequence[Triple]) -> Figure:
    """A tree from the root rightwards, along each node's first triple. Further triples are drawn faintly."""
    children = defaultdict(list)
    graph = nx.DiGraph([(tail, head) for head, _, tail in triples])
    for parent, child in nx.bfs_edges(graph, ROOT) if ROOT in graph else ():
        children[parent].append(child)
    places: dict[str, tuple[int, float]] = {}
    rows = iter(range(len(graph) + 1))

    def place(node: str, depth: int) -> float:
        places[node] = depth, fmean([place(child, depth + 1) for child in children[node]] or [next(rows)])
        return places[node][1]

    place(ROOT, 0)
    depth, height = (max(own[axis] for own in places.values()) for axis in (0, 1))
    with rc_context(STYLE):
        figure = Figure(figsize=(2 * depth + 3, 0.16 * height + 1.2), layout="constrained")
        panel = figure.add_subplot(xlim=(-0.3, depth + 0.5), ylim=(height + 1, -1))
        panel.set_axis_off()
        for head, relation, tail in (own for own in triples if {own.head, own.tail} <= places.keys()):
            (colour, dashes), alpha = LOOKS[relation], 1 if head in children[tail] else 0.2
            panel.plot(
                *zip(places[head], places[tail], strict=True), color=colour, linestyle=dashes, alpha=alpha, lw=0.8
            )
        for node, (x, y) in places.items():
            panel.text(x, y, label(node, 40), va="center", bbox={"color": "white", "pad": 0.6}, in_layout=False)
        handles = [Line2D([], [], color=colour, linestyle=dashes) for colour, dashes in LOOKS.values()]
        figure.legend(handles, LOOKS, loc="outside upper center", ncols=4, frameon=False)
    return figure
