"""Pictures of trees, clusters and scores, on Matplotlib.

Each view takes ``ax=`` and returns the Axes that it drew on. A cluster has the same number and
colour in all of them.

Examples
--------
>>> import dendria as dn
>>> dn.plot.cluster_colour(0)
'#0072b2'
"""

from dendria._text.palette import cluster_colour
from dendria.plot._dendrogram import dendrogram
from dendria.plot._files import save_dendrogram, save_scree
from dendria.plot._matrices import distance_matrix, heatmap
from dendria.plot._overview import overview, save_overview
from dendria.plot._profiles import profiles
from dendria.plot._scatter import projection
from dendria.plot._scores import scores, scree, silhouette

__all__ = [
    "cluster_colour",
    "dendrogram",
    "distance_matrix",
    "heatmap",
    "overview",
    "profiles",
    "projection",
    "save_dendrogram",
    "save_overview",
    "save_scree",
    "scores",
    "scree",
    "silhouette",
]
