"""Exact, fast cluster analysis: distances between rows, and the hierarchy that they imply.

Examples
--------
>>> import dendria as dn
>>> dn.agnes([0, 1, 10, 11]).cut(k=2).labels
array([0, 0, 1, 1])
"""

import lazy_loader

# The public names are listed in __init__.pyi. They load on first use, so importing is instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
