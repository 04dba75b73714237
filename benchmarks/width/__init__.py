"""Every feature at 100 rows, at a usual size and at ten times that, on awkward inputs.

No job may be slower than its peer from 1,000 rows up. Where there is no peer, the three sizes
show how the time grows.
"""

from . import adapters, commands, computing, files, showing


def jobs():
    for family in (files, computing, adapters, showing, commands):
        yield from family.jobs()
