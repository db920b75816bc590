"""A Parquet file, which declares its types, read a batch at a time."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.io import limits
from wekaplugin.data.io.csv.cells import encode_labels
from wekaplugin.data.io.retyping import retyped, wanted_kinds
from wekaplugin.data.io.source import Chunk, ReadingPlan, relation_of
from wekaplugin.data.io.text import notice
from wekaplugin.data.schema.frames import encode_quantities, label_text
from wekaplugin.data.schema.texts import shown
from wekaplugin.errors import DataError

_CELLS_AT_ONCE = 500_000


class ParquetTable:
    declares_types = True

    def __init__(self, stream: IO[bytes], source: str) -> None:
        self.source = source
        self.share_read = 0.0
        with self._faults():
            metadata = pq.read_metadata(stream)
            size = sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups))
            cells = metadata.num_rows * metadata.num_columns  # a run of one value takes no space at all
            limits.check_unpacked(max(size, cells), os.fstat(stream.fileno()).st_size, source)
            self.names = _usable_names(metadata.schema.to_arrow_schema(), source)
            # As dictionaries, long texts that recur are not unpacked once for every row.
            self._file = pq.ParquetFile(
                stream,
                metadata=metadata,
                read_dictionary=self.names,
                buffer_size=2**16,
                pre_buffer=False,
                page_checksum_verification=True,
            )

    def chunks(self, plan: ReadingPlan) -> Iterator[Chunk]:
        total, done = self._file.metadata.num_rows, 0
        if plan.is_held:
            limits.check_cells(total * len(self.names), self.source)
        with self._faults():
            rows = max(_CELLS_AT_ONCE // len(self.names), 100)
            for batch in self._file.iter_batches(rows, columns=self.names, use_threads=False):
                yield self._chunk(batch, plan, done)
                done += len(batch)
                self.share_read = done / max(total, done, 1)
            if not done:
                yield self._chunk(pa.RecordBatch.from_pylist([], self._file.schema_arrow), plan, 0)

    def _chunk(self, batch: pa.RecordBatch, plan: ReadingPlan, rows_above: int) -> Chunk:
        values = np.empty((len(batch), len(self.names)))
        attributes, originals = [], {}
        kinds = wanted_kinds(plan)
        for j, name in enumerate(self.names):
            column = batch.column(name)
            column.validate(full=True)
            attribute, values[:, j] = _encoded(column, name, kinds.get(j))
            attributes.append(attribute)
            if pa.types.is_integer(column.type) or pa.types.is_decimal(column.type):
                originals[j] = column  # a double cannot hold every identifier
            if len(infinite := np.flatnonzero(np.isinf(values[:, j]))):
                if j not in plan.unused:
                    cause = f"column {shown(name)} holds an infinity in row {rows_above + infinite[0] + 1}"
                    raise DataError(cause, self.source)
                values[infinite, j] = np.nan
        data = Dataset(tuple(attributes), values, np.ones(len(batch)), relation_of(self.source), self.source)
        data = retyped(data, plan)
        return Chunk(
            data, {j: column for j, column in originals.items() if data.attributes[j].kind == "numeric"}
        )

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except DataError:
            raise
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            cause = f"the Parquet file is damaged, cut short or encrypted ({shown(str(error))})"
            raise DataError(cause, self.source) from None


def _usable_names(schema: pa.Schema, source: str) -> list[str]:
    """pandas stores its index last, where it would become the target. An index with no name is left out."""
    for name, count in Counter(schema.names).most_common(1):
        if count > 1:
            raise DataError(f"the column name {shown(name)} is used twice", source)
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    nested = [field.name for field in schema if _is_nested(field.type)]
    names = [name for name in schema.names if name not in nested and not name.startswith("__index_level_")]
    if not names:
        raise DataError("the file has no column of plain values, such as numbers, labels or dates", source)
    if nested:
        notice(f"nested columns are set aside: {', '.join(map(shown, nested))}", source)
    return sorted(names, key=lambda name: name not in index)


def _is_nested(kind: pa.DataType) -> bool:
    return bool(pa.types.is_nested(getattr(kind, "storage_type", kind)))


def _encoded(column: pa.Array, name: str, wanted: str | None) -> tuple[Attribute, np.ndarray]:
    kind = column.type
    is_quantity = any(
        test(kind) for test in (pa.types.is_floating, pa.types.is_decimal, pa.types.is_null)
    ) or (pa.types.is_integer(kind) and wanted != "nominal")
    if is_quantity or (pa.types.is_boolean(kind) and wanted == "numeric"):
        if pa.types.is_decimal(kind):  # by way of the digits, which gives the nearest double
            column = column.cast(pa.string())
        return Attribute(name), column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    if pa.types.is_temporal(kind) and not pa.types.is_time(kind):
        return encode_quantities(column.to_pandas(date_as_object=False), name)
    if isinstance(kind, pa.BaseExtensionType):
        column = pa.array(
            [None if value is None else str(value) for value in column.to_pylist()], pa.string()
        )
    # Labels come in order of appearance, as from CSV.
    encoded = column.dictionary_encode()
    used, codes = encode_labels(encoded.indices)
    values = encoded.dictionary.take(pa.array(used, pa.int64())).to_pylist()
    texts = (
        value.decode(errors="backslashreplace") if isinstance(value, bytes) else value for value in values
    )
    return Attribute(name, "nominal", tuple(map(label_text, texts))), codes
