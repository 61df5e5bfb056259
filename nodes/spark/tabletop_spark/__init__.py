"""Tabletop's tables as Spark DataFrames. Register `Tabletop` with a session, and then use the format "tabletop"."""

from tabletop_spark.source import Tabletop

__all__ = ["Tabletop"]
