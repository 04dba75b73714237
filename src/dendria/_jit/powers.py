"""Logarithms and powers of lanes, to within a few units in the last place.

The C library has these for one value at a time only, which is five times slower.
"""

import math

from dendria._jit import inline
from dendria._jit.lanes import Lanes, bits_of, from_bits, maximum, multiply_add, to_float, where

_MANTISSA_BITS = 52
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD
_EXPONENT_BIAS = 1023
_ROUNDER = 1.5 * 2.0**_MANTISSA_BITS  # adding it leaves the nearest integer in the lowest bits
_SUBNORMAL_SHIFT = 64.0

# Series coefficients, highest power first.
_ATANH_SERIES = tuple(2 / math.log(2) / (2 * k + 1) for k in reversed(range(11)))
_EXP_SERIES = tuple(math.log(2) ** k / math.factorial(k) for k in reversed(range(14)))


@inline
def add_square(total: Lanes, x: Lanes) -> Lanes:
    """The total plus the square of x."""
    return multiply_add(x, x, total)


@inline
def polynomial(x: Lanes, coefficients: tuple[float, ...]) -> Lanes:
    """Evaluate a polynomial, highest power first."""
    value: Lanes = coefficients[0]
    for coefficient in coefficients[1:]:
        value = multiply_add(value, x, coefficient)
    return value


@inline
def log2(x: Lanes) -> Lanes:
    """The binary logarithm of positive numbers. At 0 it is finite, and below every true value."""
    bits = bits_of(x * 2.0**_SUBNORMAL_SHIFT)
    exponent = (bits - _ROOT_HALF_BITS) >> _MANTISSA_BITS
    mantissa = from_bits(bits - (exponent << _MANTISSA_BITS))  # within √½..√2
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    series = polynomial(ratio * ratio, _ATANH_SERIES)
    return multiply_add(ratio, series, to_float(exponent) - _SUBNORMAL_SHIFT)


@inline
def exp2(x: Lanes) -> Lanes:
    """Two to the power `x`; 0 below the normal range, and infinite above it."""
    x = maximum(x, -1023.0)
    shifted = x + _ROUNDER
    power_of_two = from_bits((bits_of(shifted) + _EXPONENT_BIAS) << _MANTISSA_BITS)
    value = polynomial(x - (shifted - _ROUNDER), _EXP_SERIES) * power_of_two
    return where(x > 1023.0, math.inf, value)


@inline
def power(base: Lanes, exponent: float) -> Lanes:
    """Raise numbers in 0..2^900 to a positive power."""
    return where(base > 0.0, exp2(log2(base) * exponent), base)


@inline
def whole_power(base: Lanes, exponent: int) -> Lanes:
    """Raise to a positive whole power by repeated squaring."""
    result: Lanes = 1.0
    while exponent > 1:
        if exponent & 1:
            result = result * base
        base = base * base
        exponent >>= 1
    return result * base
