"""Limits on input, well above real use. They turn a wrong or hostile file into a quick, clear refusal."""

from wekaplugin.errors import DataError

LINE_BYTES = 32 * 2**20
ATTRIBUTES = 1_000_000

# A packed file may expand to the larger of these: a size, and a multiple of its own.
UNPACKED_BYTES = 2**30
UNPACKED_RATIO = 100

STORED_CELLS = 1_000_000_000
"""Cells of a table that is held in memory: 8 GB. A sparse table stores only those that are not zero."""

FOLDER_CELLS = 100_000_000
"""Of a folder of Parquet files that `evaluate` loads. It leaves a larger one to Dask."""

SHEET_CELLS = 50_000_000
"""Cells between a sheet's corners, empty or not."""
WORKBOOK_MEMORY = 4 * 2**30


def check_unpacked(size: int, packed_size: int, source: str) -> None:
    if size > max(UNPACKED_BYTES, UNPACKED_RATIO * packed_size):
        cause = f"expands beyond the limit of {UNPACKED_BYTES:,} bytes and {UNPACKED_RATIO} times its size"
        raise DataError(f"the file {cause}; if you trust it, save it as plain CSV or ARFF", source)


def check_cells(count: int, source: str | None) -> None:
    if count > STORED_CELLS:
        raise DataError(f"the table is over the limit of {STORED_CELLS:,} cells", source)
