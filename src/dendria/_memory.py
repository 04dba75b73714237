"""How much more memory this process can really have."""

import psutil


def available_memory() -> int:
    """The bytes that can still be allocated."""
    return int(psutil.virtual_memory().available)
