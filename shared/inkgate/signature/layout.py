"""How much is written in a field: a signature with perhaps a date, or a whole form."""

from functools import reduce

from inkgate.signature.cleaning.marks import Cluster, Marks
from inkgate.signature.tuning import A_WORD, ENTRY_GAP, MAX_DROP, MAX_INK, MAX_ROOM, MAX_SPAN, MINOR


def entries(marks: Marks) -> list[Cluster]:
    """Returns the clusters that stand well apart, as a form's entries do, the largest first."""
    waiting, found = [marks.whole], []
    while waiting:
        cluster = waiting.pop()
        if cluster.gap > ENTRY_GAP:
            waiting += cluster.halves
        else:
            found.append(cluster)
    found.sort(key=lambda each: -each.ink)
    return [each for each in found if each.ink >= min(A_WORD, MINOR * found[0].ink)]


def is_a_form(marks: Marks) -> bool:
    """Whether the writing is longer or heavier than any name, or is spread over a page."""
    apart = entries(marks)
    together = reduce(Cluster.joined, apart)
    extents, drop = together.extents, together.box[3] - sum(each.box[3] for each in apart)
    return bool(
        sum(each.ink for each in apart) > MAX_INK
        or max(extents) > MAX_SPAN
        or drop > MAX_DROP
        or (len(apart) > 1 and len(apart) * max(extents) * min(extents) > MAX_ROOM)
    )


def is_too_large(cluster: Cluster) -> bool:
    """Whether the cluster is too large to be one signature among other writing."""
    return cluster.ink > MAX_INK or max(cluster.extents) > MAX_SPAN * 2 / 3
