"""Keeping Ctrl-C prompt during a library's call that cannot be cut into pieces."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

_Result = TypeVar("_Result")

_QUICK_PRODUCTS = 2**24
_GLANCE = 0.1  # seconds; on Windows an endless wait ignores Ctrl-C


def interruptibly(call: Callable[[], _Result], n_products: float = math.inf) -> _Result:
    """Wait for a call that releases the GIL. After Ctrl-C it runs on, and its result is dropped.

    A call that takes few multiplications is not worth a thread.
    """
    if n_products < _QUICK_PRODUCTS:
        return call()
    outcome: Future[_Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    # Python would wait for a pool's thread before it exits.
    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    while not outcome.done():
        thread.join(_GLANCE)
    return outcome.result()
