"""The time and peak memory to load and fit a log of 10 million rows, with its holdout check.

`python benchmarks/large_log.py [USERS]`. The file is written first, by another process.
"""

import resource
import sys
import tempfile
import time
from multiprocessing import Process
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

from adcascade.environments import Setting

ROWS, ADS, PARTS = 10_000_000, 100, 10


def write_log(path, users):
    rng, size = np.random.default_rng(1), ROWS // PARTS
    levels, appeals = rng.lognormal(0, 0.5, users), rng.lognormal(-4.8, 0.4, ADS)
    with path.open("wb") as file:
        for part in range(PARTS):
            user, ad = rng.integers(users, size=size), rng.integers(ADS, size=size)
            columns = {
                "timestamp": pa.array(np.arange(size) + part * size + 2**30, pa.timestamp("s")),
                "user_id": pa.array(user).cast(pa.string()),
                "ad_id": compute.utf8_lpad(pa.array(ad).cast(pa.string()), 8, "a"),
                "position": rng.integers(3, size=size),
                "clicked": (rng.random(size) < levels[user] * appeals[ad]).astype(int),
            }
            options = csv.WriteOptions(include_header=part == 0, quoting_style="none")
            csv.write_csv(pa.table(columns), file, options)


if __name__ == "__main__":
    users = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.csv")
        writer = Process(target=write_log, args=(path, users))
        writer.start()
        writer.join()
        started = time.process_time()
        setting = Setting.of(network={"followers": 10_000}, clicks={"kind": "log", "path": path})
        read = time.process_time()
        facts = setting.describe_inputs()["log"]
        setting.episode()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    print(f"{facts['impressions']:,} rows, {facts['users']:,} users, {ADS} ads")
    print(f"read in {read - started:.0f} s, fitted in {time.process_time() - read:.0f} s")
    print(f"peak memory {peak / 1e9:.2f} GB")
