"""Running blocks of work on Dask workers. Nothing here knows of distances."""
