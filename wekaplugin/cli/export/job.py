"""``export`` is `export_model`, with a guard for the model's own file."""

from wekaplugin.cli.export.command import ExportRequest
from wekaplugin.cli.shared.outputs import check_outputs
from wekaplugin.export.exporting import export_model


def run(request: ExportRequest) -> None:
    check_outputs(
        [request.output], [request.model_file, *filter(None, [request.keywords.get("reason_codes")])]
    )
    export_model(request.model_file, request.output, **request.keywords)
    print(f"Wrote {request.output}")
