"""A local Spark that stays on loopback, and leaves nothing behind."""

import os
import sys
from contextlib import contextmanager

from pyspark import SparkContext
from pyspark.sql import SparkSession

from tabletop_spark import Tabletop


@contextmanager
def local_spark(directory, java_options=""):
    """It runs two tasks at once, and gives each three tries."""
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": f"-Djava.io.tmpdir={directory} {java_options}",
        "spark.driver.host": "127.0.0.1",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(directory),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    spark = SparkSession.builder.master("local[2,3]").config(map=settings).getOrCreate()
    java = SparkContext._gateway.proc
    try:
        spark.dataSource.register(Tabletop)
        yield spark
    finally:
        spark.stop()
        java.communicate()  # It ends when its input does.
