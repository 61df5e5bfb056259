"""Prints each line in the `contents:` of a table of pages that matches a pattern, after its row key and its number."""

import argparse

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from tabletop_spark import Tabletop


def grep(spark: SparkSession, pattern: str, pages: str, **options: str) -> DataFrame:
    reader = spark.read.format("tabletop").options(table=pages, **options)
    table = reader.schema("row_key string, `contents:` binary").load()
    text = sql.make_valid_utf8(table["contents:"].cast("string"))
    lines = table.select("row_key", sql.posexplode(sql.split(text, r"\r?\n")).alias("index", "line"))
    return lines.where(lines["line"].rlike(pattern)).select("row_key", (lines["index"] + 1).alias("number"), "line")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", help="a Java regular expression")
    parser.add_argument("pages")
    parser.add_argument("options", nargs="*", default=[], metavar="OPTION=VALUE", help="the connector's")
    arguments = parser.parse_args()

    session = SparkSession.builder.appName("grep").getOrCreate()
    session.dataSource.register(Tabletop)
    found = grep(session, arguments.pattern, arguments.pages, **dict(o.partition("=")[::2] for o in arguments.options))
    for match in found.toLocalIterator():
        print(*match, sep=":")
