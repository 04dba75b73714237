"""An analysis as one HTML file that works offline.

Python works out every number and sentence, for each cut that the page offers. The scripts only
draw, search, select and switch between those cuts, so the page cannot disagree with the library.
"""

from dendria._report.page import write_report

__all__ = ["write_report"]
