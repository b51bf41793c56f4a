"""Streams delimited text in batches, so that a 10 GB file takes no more memory than a small one."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import IO

import charset_normalizer
import polars as pl

from kg.core.tabular.headers import CUT, FAULT, HEADER_DEPTH, ROW, HeaderSpellings, Layout, rank
from ontologies.errors import InputError, Message

SEPARATORS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
SAMPLE_BYTES = 2**20
BATCH_CHARACTERS = 2**24
LONGEST_LINE = 2**22
WIDEST_REGULAR = 200
WHOLE_ROWS_BEFORE_A_CUT = 10  # in a shorter file, a short last row may have been typed so
HIGH_BYTES = bytes(range(128, 256))


def read_delimited(
    name: str, data: IO[bytes], spellings: HeaderSpellings, everything: bool
) -> tuple[Layout, Iterator[pl.DataFrame]]:
    sample = data.read(SAMPLE_BYTES)
    data.seek(0)
    if len(sample) == SAMPLE_BYTES:  # end on a whole character, whatever the encoding
        sample = sample[: next((end for end in range(len(sample), 0, -2) if sample[end - 1] < 128), 0)]
    elif not (whole := sample.rstrip(HIGH_BYTES)).isascii() and b"\0" not in sample:  # a cut may split a character
        sample = whole
    matches = charset_normalizer.from_bytes(sample, cp_isolation=ENCODINGS, threshold=1, preemptive_behaviour=False)
    # Bytes are not valid UTF-8 by chance, whereas the library's ranking can prefer their mojibake.
    match = min(matches, key=lambda match: match.encoding != "utf_8" or "\0" in str(match), default=None)
    if match is None or "\0" in str(match):
        raise InputError(Message("%(name)s is not a table: expected CSV, XLSX, XLS, ODS or Parquet.", name=name))
    encoding = "utf_8_sig" if match.encoding in ("utf_8", "ascii") else match.encoding
    head = list(islice(io.StringIO(str(match), newline=None), HEADER_DEPTH * 4))
    layouts = {mark: spellings.best(islice(csv.reader(head, delimiter=mark), HEADER_DEPTH)) for mark in SEPARATORS}
    separator = max(layouts, key=lambda mark: (rank(layouts[mark]), len(layouts[mark].header)))
    layout = replace(layouts[separator], separator=separator)
    text = io.TextIOWrapper(data, encoding=encoding)
    for _ in islice(csv.reader(text, delimiter=separator), layout.row):
        pass
    return layout, batches(name, text, separator, layout, layout.wanted(everything))


def batches(name: str, text: IO[str], separator: str, layout: Layout, wanted: list[int]) -> Iterator[pl.DataFrame]:
    row = layout.row + 1
    while chunk := text.read(BATCH_CHARACTERS):
        ending = text.readline(LONGEST_LINE)
        if len(ending) == LONGEST_LINE:
            raise InputError(
                Message("%(name)s has a line of more than %(most)s characters.", name=name, most=LONGEST_LINE)
            )
        chunk += ending
        content = chunk.encode()
        if is_regular(content, separator, len(layout.header)):
            schema = {str(position): pl.String for position in range(len(layout.header))}
            cells = pl.scan_csv(content, has_header=False, separator=separator, schema=schema)
            frame = cells.select(*map(str, wanted), pl.lit(None, pl.String).alias(FAULT)).collect()
        else:
            frame = irregular(name, chunk.removesuffix("\n").split("\n"), text, separator, layout, wanted, row)
            if not chunk.endswith("\n") and ends_short(chunk, separator, len(layout.header)):
                frame[-1, FAULT] = CUT
        yield frame.with_row_index(ROW, row)
        row += frame.height


def ends_short(text: str, separator: str, width: int) -> bool:
    """Whether a last row with no line end stops early, after rows that do not. A note under the table is no row."""
    *before, last = deque(csv.reader(io.StringIO(text), delimiter=separator), WHOLE_ROWS_BEFORE_A_CUT + 1)
    whole = [cells for cells in before if len(cells) >= width]
    return len(whole) == WHOLE_ROWS_BEFORE_A_CUT and len(last) < width and (len(last) > 1 or last[0].isdigit())


def is_regular(content: bytes, separator: str, width: int) -> bool:
    """Whether each line is one whole row. Polars is far quicker than `csv`, but misreads the others in silence."""
    if not 1 < width <= WIDEST_REGULAR:
        return False
    ordinary = bytes(set(range(256)) - set(f'{separator}"\n'.encode()))
    content = content.removesuffix(b"\n")
    punctuation = content.translate(None, ordinary).split(b"\n")
    plain = separator.encode() * (width - 1)
    doubtful = [number for number, marks in enumerate(punctuation) if marks != plain]
    if not doubtful:
        return True
    lines, mark = content.split(b"\n"), rf"\x{ord(separator):02x}"
    cell = f'(?:[^"{mark}]*|"(?:[^"]|"")*")'
    row = f"^{cell}(?:{mark}{cell}){{{width - 1}}}$"
    return pl.Series([lines[number].decode() for number in doubtful]).str.contains(row).all()


def irregular(
    name: str, lines: list[str], rest: IO[str], separator: str, layout: Layout, wanted: list[int], first_row: int
) -> pl.DataFrame:
    width = len(layout.header)
    ended = False

    def source() -> Iterator[str]:
        nonlocal ended
        yield from (line + "\n" for line in lines)
        yield from iter(rest.readline, "")
        ended = True

    reader = csv.reader(source(), delimiter=separator)
    rows: list[list[str | None]] = []
    for cells in reader:
        if ended:
            raise InputError(
                Message(
                    "%(name)s, row %(row)s: a quotation mark is never closed. Was the file cut short?",
                    name=name,
                    row=first_row + len(rows),
                )
            )
        fault = None
        if any(cell.strip() for cell in cells[width:]):
            fault = (
                f"{len(cells)} cells under {width} headers; put quotation marks around text that holds {separator!r}"
            )
        cells += [""] * (width - len(cells))
        rows.append([*(cells[position] or None for position in wanted), fault])
        if reader.line_num >= len(lines):
            break
    return pl.DataFrame(rows, schema=dict.fromkeys([*map(str, wanted), FAULT], pl.String), orient="row")
