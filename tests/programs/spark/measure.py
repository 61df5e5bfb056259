"""Times a write and a read of each number of rows in the arguments, and prints a line of JSON for each."""

import json
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from cluster import local_cluster
from session import local_spark


def cpu_seconds():
    """Of this process's descendants, by what they are."""
    totals = {"java": 0, "python": 0, "tabletopd": 0}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess, StopIteration):
            totals[next(filter(process.name().startswith, totals))] += sum(process.cpu_times()[:2])
    return totals


def timed(job, *arguments):
    start, before = time.monotonic(), cpu_seconds()
    job(*arguments)
    return {"wall": time.monotonic() - start} | {name: spent - before[name] for name, spent in cpu_seconds().items()}


def write(spark, count, options):
    rows = spark.range(count, numPartitions=2)
    rows = rows.selectExpr("md5(string(id)) AS row_key", "left(sha2(string(id), 512), 100) AS `f:c`")
    rows.write.format("tabletop").mode("append").save(**options)


def read(spark, count, options):
    assert spark.read.format("tabletop").schema("row_key string, `f:c` string").load(**options).count() == count


def main(counts):
    with (
        tempfile.TemporaryDirectory() as scratch,
        local_cluster(Path(scratch, "cluster")) as cluster,
        local_spark(scratch) as spark,
    ):
        for turn, count in enumerate([1000, *counts]):  # The first only warms Spark up.
            options = {"gateway": cluster.address, "table": f"t{turn}"}
            cluster.create(options["table"], ["f"], [b"8"])
            for job in write, read:
                seconds = timed(job, spark, count, options)
                if turn > 0:
                    print(json.dumps({"job": job.__name__, "rows": count, **seconds}))


if __name__ == "__main__":
    main(map(int, sys.argv[1:]))
