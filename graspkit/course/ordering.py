"""Orders concepts by their prerequisites, and finds the cycles that prevent it."""

from collections.abc import Collection, Iterator, Mapping
from heapq import heappop, heappush

from graspkit.course.findings import quoted

# By concept, in file order: the concepts that it needs.
Needs = Mapping[str, Collection[str]]


def prerequisites_first(needs: Needs) -> list[str]:
    """Sort concepts so that each comes after its prerequisites, and otherwise in file order.

    Concepts that are in a cycle, or that depend on one, are left out. We do not use networkx here,
    because importing it takes longer than loading a course.
    """
    names = list(needs)
    waiting = [len(needed) for needed in needs.values()]
    dependents: dict[str, list[int]] = {}
    for index, needed in enumerate(needs.values()):
        for name in needed:
            dependents.setdefault(name, []).append(index)
    ready = [index for index, count in enumerate(waiting) if not count]
    order = []
    while ready:
        order.append(names[heappop(ready)])
        for index in dependents.get(order[-1], ()):
            waiting[index] -= 1
            if not waiting[index]:
                heappush(ready, index)
    return order


def cycles(needs: Needs) -> Iterator[tuple[list[str], set[str]]]:
    """For each group of concepts that need each other: one cycle in it, and all its members.

    Each concept of a cycle needs the next, and the last needs the first. It starts with a need
    that points down the file, as that is the likeliest mistake.
    """
    ordered = set(prerequisites_first(needs))
    if len(ordered) == len(needs):
        return
    import networkx as nx

    position = {name: index for index, name in enumerate(needs)}
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_edges_from(
        (name, need) for name in needs if name not in ordered for need in needs[name]
    )
    for group in nx.strongly_connected_components(graph):
        first = min(group, key=position.__getitem__)
        second = next((need for need in needs[first] if need in group), None)
        if second is not None:
            yield [first, *nx.shortest_path(graph.subgraph(group), second, first)[:-1]], group


def spell_cycle(cycle: list[str]) -> str:
    """A cycle as `'a' -> 'b' -> 'a'`, without the middle of a long one."""
    names = [quoted(name) for name in (*cycle, cycle[0])]
    if len(names) > 21:
        names[10:-10] = [f"({len(names) - 20:,} more)"]
    return " -> ".join(names)
