"""What the processor can do, as far as Numba may compile for it. LLVM aborts on anything else."""

import functools

import numba
from llvmlite import binding


@functools.cache
def has_feature(feature: str) -> bool:
    """Whether an instruction set, by LLVM's name for it, may be used."""
    named = numba.config.CPU_FEATURES
    if named is None and numba.config.CPU_NAME is None and numba.config.ENABLE_AVX:
        named = binding.get_host_cpu_features().flatten()
    return f"+{feature}" in (named or "").split(",")
