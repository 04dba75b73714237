"""Other libraries' interfaces to dendria: `dendria.compat.scipy` and `dendria.compat.sklearn`."""
