"""The colour of each cluster, the same in every plot and report.

The first colours come from Okabe and Ito's and Paul Tol's palettes for colour-blind readers. No
palette keeps dozens of colours apart, so later clusters get lighter and darker shades of the same
hues, and every view shows a cluster's number as well as its colour.
"""

UNCLUSTERED = "#999999"

_HUES = (
    "#0072b2",  # blue
    "#e69f00",  # orange
    "#009e73",  # bluish green
    "#882255",  # wine
    "#56b4e9",  # sky blue
    "#d55e00",  # vermilion
    "#332288",  # indigo
    "#cc79a7",  # reddish purple
    "#ddcc77",  # sand
    "#225522",  # dark green
)
# Each round through the hues is mixed with a grey level by a weight.
_SHADES = ((0, 0.0), (255, 0.4), (0, 0.35))

N_COLOURS = len(_HUES) * len(_SHADES)


def cluster_colour(label: int) -> str:
    """The colour of a cluster as ``#rrggbb``: grey for -1, and repeating after 30 clusters.

    Examples
    --------
    >>> [cluster_colour(label) for label in (0, 1, -1)]
    ['#0072b2', '#e69f00', '#999999']
    """
    if label < 0:
        return UNCLUSTERED
    lap, hue = divmod(label, len(_HUES))
    level, weight = _SHADES[lap % len(_SHADES)]
    channels = bytes.fromhex(_HUES[hue][1:])
    return "#" + bytes(round(value + weight * (level - value)) for value in channels).hex()
