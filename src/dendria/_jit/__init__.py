"""How Python becomes machine code here: decorators, the disk cache and explicit SIMD."""

from dendria._jit.decorators import (
    allocating,
    callback,
    compiled_methods,
    inline,
    kernel,
    subroutine,
)

__all__ = ["allocating", "callback", "compiled_methods", "inline", "kernel", "subroutine"]
