"""Counts the words in the `contents:` of a table of pages, into the column `count:` of another table."""

import argparse

from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

from tabletop_spark import Tabletop

WORD = r"\p{L}{1,100}"  # Each becomes a row key, so it cannot be of any length.


def count_words(spark: SparkSession, pages: str, counts: str, **options: str) -> None:
    table = spark.read.format("tabletop").options(table=pages, **options).schema("`contents:` binary").load()
    text = sql.lower(table["contents:"].cast("string"))  # Unlike a field of type string, a cast takes any bytes.
    words = table.select(sql.explode(sql.regexp_extract_all(text, sql.lit(WORD), 0)).alias("row_key"))
    totals = words.groupBy("row_key").agg(sql.count("*").alias("count:"))
    totals.write.format("tabletop").options(table=counts, **options).mode("append").save()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages")
    parser.add_argument("counts")
    parser.add_argument("options", nargs="*", default=[], metavar="OPTION=VALUE", help="the connector's")
    arguments = parser.parse_args()

    session = SparkSession.builder.appName("word count").getOrCreate()
    session.dataSource.register(Tabletop)
    count_words(session, arguments.pages, arguments.counts, **dict(o.partition("=")[::2] for o in arguments.options))
