"""What a job runs on: threads, memory, progress, files, and a Dask cluster."""
