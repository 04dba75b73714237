"""Keeping text in a CSV file from being run as a formula."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_inert(cell: str) -> str:
    """A cell that a spreadsheet will not run as a formula: it gets an apostrophe if need be."""
    if len(cell) < 2 or not cell.startswith(_FORMULA_STARTS):
        return cell
    from dendria._table import is_quantity  # only now, so that the command starts at once

    return cell if is_quantity(cell) or not cell.strip("-") else f"'{cell}"
