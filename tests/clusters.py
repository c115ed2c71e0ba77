"""A real Dask cluster that listens on 127.0.0.1 alone."""

import logging

from distributed import LocalCluster


def local_cluster(folder, workers=2):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=str(folder),
        silence_logs=logging.CRITICAL,
    )
