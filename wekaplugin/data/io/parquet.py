"""A Parquet file or a folder of them, which declare their types, read a batch at a time."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.io import limits
from wekaplugin.data.io.csv.cells import encode_labels
from wekaplugin.data.io.retyping import retyped, wanted_kinds
from wekaplugin.data.io.source import Chunk, ReadingPlan, relation_of
from wekaplugin.data.io.text import notice
from wekaplugin.data.schema.frames import as_numbers, encode_quantities, label_text
from wekaplugin.data.schema.texts import shown
from wekaplugin.errors import DataError

_CELLS_AT_ONCE = 500_000
_CELLS_IN_A_PART = 5_000_000
_ENDINGS = (".parquet", ".parq", ".pq")
_UNNAMED_INDEX = ("__index_level_", "__null_dask_index__")
_SECONDS = np.array([30 * 86_400, 86_400, 0.001])  # in an INTERVAL's months, days and milliseconds


class _Piece(NamedTuple):
    """One file. `keys` are the columns that its path stands for, as in year=2024/."""

    file: IO[bytes] | Path
    source: str
    keys: Mapping[str, Any] = {}
    groups: list[int] | None = None
    """Some of its row groups, with so many rows `above` them."""
    above: int = 0


class ParquetTable:
    declares_types = True

    def __init__(self, place: IO[bytes] | Path, source: str) -> None:
        self.source, self.share_read, self.rows = source, 0.0, 0
        with _faults(source):
            self._pieces, keys = (
                _pieces_in(place, source) if isinstance(place, Path) else ([_Piece(place, source)], [])
            )
        schemas = [self._schema_of(piece) for piece in self._pieces]
        if len({frozenset(schema.names) for schema in schemas}) > 1:
            raise DataError("its files do not all have the same columns", source)
        try:
            schema = pa.unify_schemas(schemas, promote_options="permissive") if schemas[1:] else schemas[0]
        except pa.ArrowException as error:
            raise DataError(f"its files differ in a column's type ({error})", source) from None
        self._stored = _usable_names(schema, source)
        self._types = {field.name: field.type for field in (*keys, *schema)}
        self._pandas = schemas[0].pandas_metadata or {}
        index = self._pandas.get("index_columns", [])
        self._counters = {each["name"]: each for each in index if isinstance(each, dict) and each["name"]}
        # pandas stores its index last, where it would become the target.
        names = [
            *self._counters,
            *(key.name for key in keys),
            *sorted(self._stored, key=lambda n: n not in index),
        ]
        self.names = list(dict.fromkeys(names))

    def chunks(self, plan: ReadingPlan) -> Iterator[Chunk]:
        if plan.is_held:
            limits.check_cells(self.rows * len(self.names), self.source)
        done, size = 0, max(_CELLS_AT_ONCE // len(self.names), 100)
        for piece in self._pieces:
            with _faults(piece.source):
                file, above = _opened(piece), piece.above
                intervals = {each.path for each in file.schema if each.converted_type == "INTERVAL"}
                batches = file.iter_batches(size, piece.groups, columns=self._stored, use_threads=False)
                for batch in batches if self.rows else [pa.RecordBatch.from_pylist([], file.schema_arrow)]:
                    columns = [self._column(name, batch, piece, above, intervals) for name in self.names]
                    yield self._chunk(columns, plan, piece.source, above)
                    above, done = above + len(batch), done + len(batch)
                    self.share_read = done / max(self.rows, done, 1)

    def parts(self) -> Iterator[Self]:
        """A folder as tables of whole row groups, which another machine can read."""
        for piece in self._pieces:
            metadata, above = pq.read_metadata(piece.file), 0
            sizes = np.array([metadata.row_group(at).num_rows for at in range(metadata.num_row_groups)], int)
            places = (sizes.cumsum() - sizes) * len(self.names) // _CELLS_IN_A_PART
            for place in np.unique(places[sizes > 0]):
                part, groups = copy(self), np.flatnonzero(places == place)
                own = piece._replace(
                    file=Path(str(piece.file)).absolute(), groups=groups.tolist(), above=above
                )
                part._pieces, part.rows = [own], int(sizes[groups].sum())  # noqa: SLF001
                above += part.rows
                yield part

    def _schema_of(self, piece: _Piece) -> pa.Schema:
        with _faults(piece.source):
            metadata = pq.read_metadata(piece.file)
            size = sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups))
            cells = metadata.num_rows * metadata.num_columns  # a run of one value takes no space at all
            packed = piece.file.stat() if isinstance(piece.file, Path) else os.fstat(piece.file.fileno())
            limits.check_unpacked(max(size, cells), packed.st_size, piece.source)
            self.rows += metadata.num_rows
            return _file(piece, metadata).schema_arrow

    def _column(
        self, name: str, batch: pa.RecordBatch, piece: _Piece, above: int, intervals: set[str]
    ) -> pa.Array:
        if name in self._stored:
            column = batch.column(name)
            column.validate(full=True)
            if name in intervals:
                parts = np.frombuffer(b"".join(each or bytes(12) for each in column.to_pylist()), "<i4")
                lengths = np.rint(parts.reshape(-1, 3) @ _SECONDS * 1000).astype("timedelta64[ms]")
                return pa.array(lengths, mask=np.asarray(column.is_null()))
            return column.cast(self._types[name]) if pa.types.is_null(column.type) else column
        if counter := self._counters.get(name):
            return pa.array(counter["start"] + counter["step"] * (above + np.arange(len(batch))))
        return pa.repeat(pa.scalar(piece.keys.get(name), self._types[name]), len(batch))

    def _chunk(self, columns: list[pa.Array], plan: ReadingPlan, source: str, rows_above: int) -> Chunk:
        values = np.empty((len(columns[0]), len(columns)))
        attributes, originals, kinds = [], {}, wanted_kinds(plan)
        noted = {each["field_name"]: each for each in self._pandas.get("columns", []) if "field_name" in each}
        for j, (name, column) in enumerate(zip(self.names, columns, strict=True)):
            attribute, values[:, j] = _encoded(column, name, kinds.get(j), noted.get(name, {}))
            attributes.append(attribute)
            if pa.types.is_integer(column.type) or pa.types.is_decimal(column.type):
                originals[j] = column  # a double cannot hold every identifier
            if len(infinite := np.flatnonzero(np.isinf(values[:, j]))):
                if j not in plan.unused:
                    cause = f"column {shown(name)} holds an infinity in row {rows_above + infinite[0] + 1}"
                    raise DataError(cause, source)
                values[infinite, j] = np.nan
        data = Dataset(tuple(attributes), values, np.ones(len(values)), relation_of(self.source), self.source)
        data = retyped(data, plan)
        return Chunk(data, {j: each for j, each in originals.items() if data.attributes[j].kind == "numeric"})


def _pieces_in(folder: Path, source: str) -> tuple[list[_Piece], list[pa.Field]]:
    """In the order of the numbers in their names; and the columns that their paths stand for."""
    import pyarrow.dataset as ds

    found = (
        path.relative_to(folder)
        for path in folder.rglob("*")
        if path.suffix.lower() in _ENDINGS and path.is_file()
    )
    paths = [
        path
        for path in found
        if not any(part.startswith((".", "_")) and "=" not in part for part in path.parts)
    ]
    if not paths:
        raise DataError("this is a folder, and it holds no Parquet file", source)
    paths.sort(key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix()))
    names = [(folder / path).as_posix() for path in paths]
    whole = ds.dataset(names, partitioning="hive", partition_base_dir=folder.as_posix())
    keys = {each.path: ds.get_partition_keys(each.partition_expression) for each in whole.get_fragments()}
    pieces = [
        _Piece(Path(name), str(Path(source, path)), keys[name])
        for name, path in zip(names, paths, strict=True)
    ]
    return pieces, [
        whole.schema.field(name) for name in dict.fromkeys(n for own in keys.values() for n in own)
    ]


def _opened(piece: _Piece) -> pq.ParquetFile:
    """As dictionaries, texts that recur are not unpacked for every row. Arrow cannot do so for deltas."""
    metadata = pq.read_metadata(piece.file)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    texts = [
        j for j in range(metadata.num_columns) if metadata.schema.column(j).physical_type == "BYTE_ARRAY"
    ]
    deltas = {j for group in groups for j in texts if "DELTA" in "".join(group.column(j).encodings)}
    return _file(piece, metadata, [j for j in texts if j not in deltas])


def _file(
    piece: _Piece, metadata: pq.FileMetaData, as_dictionaries: list[int] | None = None
) -> pq.ParquetFile:
    return pq.ParquetFile(
        piece.file,
        metadata=metadata,
        read_dictionary=as_dictionaries,
        buffer_size=2**16,
        pre_buffer=False,
        coerce_int96_timestamp_unit="ms",  # nanoseconds end in the year 2262
        page_checksum_verification=True,
    )


@contextmanager
def _faults(source: str) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = f"the Parquet file is damaged, cut short or encrypted ({shown(str(error))})"
        raise DataError(cause, source) from None


def _usable_names(schema: pa.Schema, source: str) -> list[str]:
    for name, count in Counter(schema.names).most_common(1):
        if count > 1:
            raise DataError(f"the column name {shown(name)} is used twice", source)
    nested = [
        field.name for field in schema if pa.types.is_nested(getattr(field.type, "storage_type", field.type))
    ]
    names = [name for name in schema.names if name not in nested and not name.startswith(_UNNAMED_INDEX)]
    if not names:
        raise DataError("the file has no column of plain values, such as numbers, labels or dates", source)
    if nested:
        notice(f"nested columns are set aside: {', '.join(map(shown, nested))}", source)
    return names


def _encoded(
    column: pa.Array, name: str, wanted: str | None, noted: Mapping[str, Any]
) -> tuple[Attribute, np.ndarray]:
    """`noted` is what pandas has written of the column."""
    if (dtype := str(noted.get("numpy_type"))).startswith("period["):
        column = getattr(column, "storage", column)
        if wanted != "numeric":
            ordinals = column.fill_null(np.iinfo(np.int64).min).to_numpy()
            return encode_quantities(pd.Series(pd.arrays.PeriodArray(ordinals, dtype=dtype)), name)
    kind = column.type
    wanted = wanted or ("nominal" if noted.get("pandas_type") == "categorical" else None)
    is_number = pa.types.is_floating(kind) or pa.types.is_decimal(kind) or pa.types.is_integer(kind)
    is_number = (is_number and wanted != "nominal") or (pa.types.is_boolean(kind) and wanted == "numeric")
    if is_number or pa.types.is_null(kind):
        if pa.types.is_decimal(kind):  # by way of the digits, which gives the nearest double
            column = column.cast(pa.string())
        column = column if pa.types.is_floating(kind) else column.cast(pa.float64(), safe=False)
        return Attribute(name), as_numbers(column.to_numpy(zero_copy_only=False))
    if pa.types.is_temporal(kind) and not pa.types.is_time(kind):
        return encode_quantities(column.to_pandas(date_as_object=False), name)
    if pa.types.is_floating(kind):
        column = pa.array(as_numbers(column.to_numpy(zero_copy_only=False)), from_pandas=True)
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
