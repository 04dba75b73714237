"""Pictures of trees, clusters and scores, on Matplotlib.

Each view takes ``title=`` and ``ax=``, and returns the Axes that it drew on. A cluster has the same
number and colour in all of them.

Examples
--------
>>> import dendria as dn
>>> dn.plot.cluster_colour(0)
'#0072b2'
"""

from dendria._text.palette import cluster_colour
from dendria.plot._dendrogram import dendrogram
from dendria.plot._distance_matrix import distance_matrix
from dendria.plot._files import save_dendrogram, save_heatmap, save_scree
from dendria.plot._heatmap import Arrangement, arrangement, heatmap
from dendria.plot._overview import overview, save_overview
from dendria.plot._profiles import profiles
from dendria.plot._scatter import projection
from dendria.plot._scores import scores, scree, silhouette
from dendria.plot._tanglegram import tanglegram

__all__ = [
    "Arrangement",
    "arrangement",
    "cluster_colour",
    "dendrogram",
    "distance_matrix",
    "heatmap",
    "overview",
    "profiles",
    "projection",
    "save_dendrogram",
    "save_heatmap",
    "save_overview",
    "save_scree",
    "scores",
    "scree",
    "silhouette",
    "tanglegram",
]
