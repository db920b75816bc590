"""``predict`` writes the file's own columns, then the model's answers."""

import io
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.utils import get_tags

from wekaplugin import progress
from wekaplugin.cli.predict.command import PredictRequest
from wekaplugin.cli.shared import data_input
from wekaplugin.cli.shared.predictor import Predictor
from wekaplugin.cli.shared.reading import Reading
from wekaplugin.data.io.source import Chunk, Source
from wekaplugin.data.io.streams import arff_pieces, csv_pieces, write_parquet
from wekaplugin.data.io.workbook.writing import write_workbook
from wekaplugin.data.io.writing import write_pieces
from wekaplugin.data.schema.columns import parse_columns
from wekaplugin.data.schema.matching import respelled
from wekaplugin.errors import DataError, OptionError
from wekaplugin.export.columns import named_apart
from wekaplugin.files import check_writable

_DENSE_CELLS = 2_000_000
_AS_TEXT = {"csv": csv_pieces, "arff": arff_pieces}
_WRITERS = {"xlsx": write_workbook, "parquet": write_parquet}


def run(request: PredictRequest) -> None:
    if (output := request.output) is not None:
        check_writable(output)
        inputs = map(Path, (request.model_file, request.data_file, str(request.against)))
        if Path(output).is_file() and any(path.exists() and path.samefile(output) for path in inputs):
            raise OptionError(f"-o {output} would overwrite an input file")
    predictor = Predictor(
        request.model_file,
        request.coverage,
        points=request.points,
        reasons=request.reasons,
        against=request.against,
    )
    with data_input.opened(request.reading, request.data_file) as table:
        chunks = predicted_chunks(predictor, table, request.reading)
        if output is None:
            _print(_AS_TEXT[request.output_format](chunks))
            return
        with progress.shown():
            if request.output_format in _AS_TEXT:
                write_pieces(_AS_TEXT[request.output_format](chunks), output)
            else:
                _WRITERS[request.output_format](chunks, output)


def _print(pieces: Iterable[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # a redirected output is a file like any other
    sys.stdout.writelines(pieces)


def predicted_chunks(predictor: Predictor, table: Source, reading: Reading) -> Iterator[Chunk]:
    """Every column is carried through, but of a sparse file only those that are not the model's inputs."""
    model = predictor.model
    plan = data_input.trained_plan(reading, table, model.attributes_, [model.target_])
    nominal = plan.unused.intersection(parse_columns(reading.nominal, table.names, "-nominal", table.source))
    ignored = set(parse_columns(reading.ignore, table.names, "-ignore", table.source))
    carried = None
    done = 0.0
    with progress.task("Predicting", 1) as advance:
        for data, originals in table.chunks(replace(plan, nominal=nominal - plan.trained.keys())):
            if carried is None and len(data):
                shown = plan.unused if data.is_sparse else range(len(table.names))
                carried = sorted(set(shown) - ignored)
            if carried is not None:
                yield from _with_answers(predictor, Chunk(data, originals), carried)
            advance(table.share_read - done)
            done = table.share_read
    if carried is None:
        raise DataError("the file has no rows", table.source)
    predictor.warn(table.source)
    predictor.mention_uncalibrated()


def _with_answers(predictor: Predictor, chunk: Chunk, carried: list[int]) -> Iterator[Chunk]:
    model = predictor.model
    inputs, kept = respelled(chunk.data, model.attributes_), chunk.data.select(carried)
    # A sparse chunk may be far larger once its zeros are filled in, as some models and CSV need.
    width = (
        len(carried)
        + predictor.cells_per_row
        + (0 if get_tags(model).input_tags.sparse else len(model.attributes_))
    )
    step = max(_DENSE_CELLS // width, 1)
    for start in range(0, len(kept), step):
        rows = np.arange(start, min(start + step, len(kept)))
        part, answers = kept.take(rows), predictor.answers(inputs.take(rows))
        attributes = (*kept.attributes, *named_apart(answers.attributes, kept.names))
        values = np.hstack([part.dense(), answers.values])
        originals = {
            at: chunk.originals[j][start : start + step]
            for at, j in enumerate(carried)
            if j in chunk.originals
        }
        yield Chunk(replace(part, attributes=attributes, values=values), originals)
