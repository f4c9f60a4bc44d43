"""Spreads a Kiln bake over a Dask cluster."""

from ._driver import bake
from ._program import BakeError

__all__ = ["BakeError", "bake"]
