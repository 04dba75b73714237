"""Reading tables, and saving and loading an analysis."""

from functools import partial

import pandas as pd

import dendria as dn

from .cases import feature, first_numbers, in_scratch, with_file


def jobs():
    for suffix, usual, kinds, read in [
        (".csv", 1000, "wide mixed", pd.read_csv),
        (".xlsx", 1000, "mixed", partial(pd.read_excel, engine="calamine")),
        (".parquet", 1000, "mixed", pd.read_parquet),
    ]:
        peer = ("pandas", lambda case, read=read: read(case.path))
        make, name = partial(with_file, suffix), f"read-{suffix[1:]}"
        yield from feature(
            name,
            usual,
            kinds,
            lambda c: dn.read_table(c.path),
            peer,
            digest=first_numbers,
            make=make,
        )
    make = partial(with_file, ".dendria")
    yield from feature("load", 1000, "mixed", lambda c: dn.load(c.path), make=make)
    yield from feature("save", 1000, "mixed", in_scratch(lambda c, out: c.analysis.save(out)))
