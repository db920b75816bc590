"""Limits on input, well above real use. They turn a wrong or hostile file into a quick, clear refusal."""

LINE_BYTES = 32 * 2**20
ATTRIBUTES = 1_000_000

# A gzip file may expand to the larger of these: a size, and a multiple of the compressed bytes read so far.
GZIP_BYTES = 2**30
GZIP_RATIO = 100

STORED_CELLS = 1_000_000_000
"""Cells of a table that is held in memory: 8 GB. A sparse table stores only those that are not zero."""
