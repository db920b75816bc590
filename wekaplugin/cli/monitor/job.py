"""One run of ``monitor``, which reads the file a chunk at a time."""

from dataclasses import replace
from typing import Any

from wekaplugin import __version__, progress
from wekaplugin.cli.monitor.command import MonitorRequest
from wekaplugin.cli.monitor.text import tables_of, verdict
from wekaplugin.cli.shared import data_input
from wekaplugin.cli.shared.outputs import check_outputs
from wekaplugin.data.schema.columns import parse_columns
from wekaplugin.data.schema.matching import respelled
from wekaplugin.errors import DataError, OptionError
from wekaplugin.evaluation.monitoring.outcomes import outcome_attributes, outcomes_in
from wekaplugin.evaluation.monitoring.watching import Monitoring, Watch
from wekaplugin.files import write_text
from wekaplugin.schemes.saving import load_model
from wekaplugin.text.plain_json import json_text

FORMAT_VERSION = 1


def run(request: MonitorRequest) -> int:
    outputs = request.outputs
    check_outputs(outputs.paths, [request.model_file, request.data_file])
    with progress.shown():
        found = _watched(model := load_model(request.model_file), request)
    if outputs.json is not None:
        start = {"format_version": FORMAT_VERSION, "version": __version__, "model": model.checksum()}
        write_text(outputs.json, json_text(start | found.to_json()))
    if outputs.report is not None:
        from wekaplugin.cli.monitor.page import monitoring_page

        monitoring_page(found, request).write(outputs.report, outputs.command_line)
    is_past = request.limit is not None and found.whole.greatest_psi > request.limit
    ending = [f"That is past the limit of {request.limit}."] * is_past + [
        f"Wrote {path}" for path in outputs.paths
    ]
    print(*(table.text() for table in tables_of(found)), "\n".join([verdict(found), *ending]), sep="\n\n")
    return int(is_past)


def _watched(model: Any, request: MonitorRequest) -> Monitoring:
    watch, outcomes, done = Watch(model, request.period), outcome_attributes(model), 0.0
    with (
        data_input.opened(request.reading, request.data_file) as table,
        progress.task("Reading", 1) as advance,
    ):
        plan = data_input.trained_plan(request.reading, table, model.attributes_, outcomes)
        if len(by := parse_columns(request.reading.by, table.names, "-by", table.source)) > 1:
            raise OptionError(f"-by takes one column here, not {len(by)}")
        try:
            for data, _ in table.chunks(replace(plan, unused=plan.unused.difference(by))):
                data = respelled(data, [*model.attributes_, *outcomes])
                periods = data.attributes[by[0]].decode(data.column(by[0])) if by else None
                watch.add(data, outcomes_in(model, data), periods)
                advance(table.share_read - done)
                done = table.share_read
            return watch.result()
        except DataError as error:
            raise DataError(error.cause, error.path or table.source, error.line) from None
