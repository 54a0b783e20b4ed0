"""What each product works with, and what it fails with."""

from .grouping import Device, group_names, read_aliases
from .table import Report, Row, build_report
from .tally import Sentence, Tally

__all__ = [
    "Device",
    "Report",
    "Row",
    "Sentence",
    "Tally",
    "build_report",
    "group_names",
    "read_aliases",
]
