"""What sets each cluster apart, as bars."""

from matplotlib.axes import Axes

from dendria._analysis.profile import Profile
from dendria._errors import InputError
from dendria._messages import message
from dendria._text.palette import cluster_colour
from dendria._text.remarks import cluster_title, row_count
from dendria.plot import _canvas as canvas
from dendria.plot._lettering import typeset

_LONGEST_LINE = 76
_LINE_INCHES = 0.23
_TALLEST = 30
_SPACING = 0.4


def profiles(profile: Profile, *, title: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw a bar for each column that sets a cluster apart, beside its values in the table's units.

    Parameters
    ----------
    profile : Profile
        If its clusters do not all fit, the largest are drawn.
    title : str, optional
    ax : matplotlib.axes.Axes, optional
        By default a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import dendria as dn
    >>> ax = dn.plot.profiles(dn.analyze([1, 2, 3, 20, 21, 25]).profile())
    >>> [line.get_text() for line in ax.get_yticklabels()[:2]]
    ['Cluster 0: 3 rows, such as 1', '0: low, mean 2 (overall 12)']
    """
    canvas.require_type("profile", profile, Profile, "Analysis.profile()")
    if len(profile) == 0:
        raise InputError(
            "plot_no_profiles", "Every row is an outlier, so there are no profiles. Lower min_size."
        )
    lines_each = 1 + _SPACING + max(len(cluster.features) for cluster in profile)
    ax = canvas.axes_for(
        ax, 7.5, min(1 + _LINE_INCHES * lines_each * len(profile), _TALLEST), title
    )
    shown = sorted(profile, key=lambda cluster: -cluster.size)
    del shown[max(1, int(canvas.most_lines(ax, "y") / lines_each)) :]

    words: dict[float, str] = {}
    headings = []
    place = 0.0
    for number, size, typical, features in sorted(shown, key=lambda cluster: cluster.cluster):
        colour = cluster_colour(number)
        headings.append(len(words))
        words[place] = message(
            "plot_profile_heading",
            "{cluster}: {rows}, such as {typical}",
            cluster=cluster_title(number, profile.names),
            rows=row_count(size),
            typical=typical,
        )
        places = [place + 1 + line for line in range(len(features))]
        words |= {where: feature.text for where, feature in zip(places, features, strict=True)}
        ax.barh(places, [feature.strength for feature in features], height=0.75, color=colour)
        ax.axhspan(place - 0.06, place + 0.06, color=colour, linewidth=0)
        place += 1 + len(features) + _SPACING

    lines, style = typeset(ax, words.values(), _LONGEST_LINE)
    ax.set_yticks(list(words), lines, fontsize=canvas.text_size(ax, "y", place), **style)
    for heading in headings:
        ax.get_yticklabels()[heading].set_fontweight("bold")
    ax.tick_params(axis="y", length=0, pad=6)
    ax.axvline(0, color=canvas.ink(), linewidth=0.6)
    part = None
    if len(shown) < len(profile):
        part = message(
            "plot_largest", "(the {count} largest of {k:,})", count=len(shown), k=len(profile)
        )
    ax.set(xlim=(-1, 1), ylim=(place - 0.5, -0.6), xticks=[-1, -0.5, 0, 0.5, 1])
    canvas.write_label(
        ax.xaxis, message("plot_strength", "Correlation with being in the cluster"), part
    )
    canvas.keep_spines(ax, "bottom")
    return ax
