"""Tables as people save them: CSV in any separator or encoding, Excel, OpenDocument, Parquet, zipped or not."""

from kg.core.tabular.headers import CUT, FAULT, ROW, Headers, header_key
from kg.core.tabular.tables import Sheet, find_columns, read_sheet, read_table, stream_table

__all__ = [
    "CUT",
    "FAULT",
    "ROW",
    "Headers",
    "Sheet",
    "find_columns",
    "header_key",
    "read_sheet",
    "read_table",
    "stream_table",
]
