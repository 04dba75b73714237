"""Results as rows of a Markdown table, and as JSON."""

import os
import platform
from dataclasses import asdict
from importlib.metadata import version

WIDTHS = {
    "Job": 32,
    "dendria": 8,
    "Fastest peer": 19,
    "Its time": 8,
    "Ratio": 7,
    "Target": 18,
    "Met": 10,
    "Memory": 8,
    "Its memory": 10,
    "Answer": 9,
}
LIBRARIES = (
    *("dendria", "numba", "numpy", "scipy", "scikit-learn", "pandas"),
    *("fastcluster", "quitefastmst", "simsimd", "numkong"),
)
NONE = "-"


def header():
    return _line(WIDTHS) + "\n" + _line("-" * width for width in WIDTHS.values())


def row(result, *, judged=True):
    """One line of the table. Targets are not `judged` away from the sizes they were set for."""
    rival = result.rival
    return _line(
        [
            result.job.name,
            _duration(result.ours.seconds),
            rival.name if rival else NONE,
            _duration(rival.seconds) if rival else NONE,
            f"{_three_digits(result.speedup)}×" if rival else NONE,
            target(result.job.target),
            _met(result.verdicts) if judged else NONE,
            _megabytes(result.ours.memory),
            _megabytes(rival.memory) if rival else NONE,
            "WRONG" if result.faults else "checked" if result.checked_by else "unchecked",
        ]
    )


def target(limits):
    parts = [
        limits.speedup and f"{limits.speedup:g}×",
        limits.within and f"within {limits.within:g}×",
        limits.seconds and f"< {_duration(limits.seconds)}",
        limits.memory and f"< {limits.memory / 1e9:g} GB",
    ]
    return ", ".join(filter(None, parts))


def as_json(results, scale):
    return {
        "platform": platform.platform(),
        "cores": os.cpu_count(),
        "versions": {library: version(library) for library in LIBRARIES},
        "scale": scale,
        "jobs": [
            {
                "job": result.job.name,
                "target": asdict(result.job.target),
                "rival": result.rival and result.rival.name,
                "ratio": result.speedup,
                "met": result.verdicts,
                "checked_by": result.checked_by,
                "faults": result.faults,
                "contenders": {
                    each.name: {
                        "seconds": each.seconds,
                        "runs": len(each.times),
                        "bytes": each.memory,
                    }
                    for each in [result.ours, *result.others]
                },
            }
            for result in results
        ],
    }


def _line(cells):
    padded = (cell.ljust(width) for cell, width in zip(cells, WIDTHS.values(), strict=True))
    return f"| {' | '.join(padded)} |"


def _met(verdicts):
    missed = [limit for limit, kept in verdicts.items() if not kept]
    return f"no: {', '.join(missed)}" if missed else "yes" if verdicts else NONE


def _three_digits(number):
    return f"{float(f'{number:.3g}'):g}"


def _duration(seconds):
    return f"{_three_digits(seconds)} s" if seconds >= 1 else f"{_three_digits(seconds * 1e3)} ms"


def _megabytes(size):
    return NONE if size is None else f"{size / 1e6:,.0f} MB"
