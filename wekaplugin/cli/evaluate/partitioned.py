"""``wekaplugin evaluate`` on a folder of Parquet files that is never loaded: one points model, one split."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import numpy as np

from wekaplugin import __version__
from wekaplugin.cli.evaluate.command import EvaluateRequest
from wekaplugin.cli.monitor.text import accuracy_tables
from wekaplugin.cli.shared import data_input, notices
from wekaplugin.cli.shared.roles import Roles
from wekaplugin.data.io import limits
from wekaplugin.data.io.reading import folder_parts, read_table
from wekaplugin.data.io.source import Format, ReadingPlan, Source, relation_of
from wekaplugin.data.partitions import Partition, Partitions
from wekaplugin.errors import DataError, OptionError, SetupError
from wekaplugin.evaluation import catalogue
from wekaplugin.evaluation.comparison import FORMAT_VERSION
from wekaplugin.evaluation.configurations import EstimatorConfiguration
from wekaplugin.evaluation.monitoring.watching import Batch, monitor
from wekaplugin.evaluation.running.dask_client import INSTALL_DASK, check_version, connected
from wekaplugin.files import write_text
from wekaplugin.parallel import count_slots
from wekaplugin.schemes import registry
from wekaplugin.schemes.saving import load_model, save_model
from wekaplugin.text.plain_json import json_text
from wekaplugin.text.tables import counted

_SCHEMES = {"numeric": "PooledNBR", "nominal": "PooledNB"}


@dataclass(frozen=True)
class _Folder:
    """`inputs` and `target` are positions among its columns."""

    parts: Sequence[Source]
    sizes: Sequence[int]
    plan: ReadingPlan
    roles: Roles
    inputs: Sequence[int]
    target: int

    @classmethod
    def at(cls, path: str, request: EvaluateRequest, model: Any = None) -> Self:
        """To train on, or to test a `model` on."""
        reading = request.reading
        parts, sizes = folder_parts(path, Format(**reading.file_format))
        if not parts:
            raise DataError("the folder has no rows", path)
        roles, columns = Roles.in_table(reading, table := parts[0]), set(range(len(table.names)))
        if model is None:
            (target,), ignored = data_input.targets_and_ignored(reading, table, False, roles)
            plan = replace(data_input.column_plan(reading, table), unused=frozenset(ignored))
            plan = replace(plan, nominal=plan.nominal.union([target] * reading.has_classes))
        else:
            plan = data_input.trained_plan(reading, table, [*model.attributes_, model.target_])
            target = list(plan.trained)[-1]
        return cls(parts, sizes, plan, roles, sorted(columns - plan.unused - {target}), target)

    def between(self, low: float, high: float, seed: int | None = None) -> Partitions:
        """Each row has a number from 0 to 1: a random one or, with no `seed`, its place."""
        from dask import delayed

        reader, above = (
            delayed(replace(self, parts=(), sizes=[sum(self.sizes)]).read),
            np.cumsum([0, *self.sizes]),
        )
        own = zip(self.parts, above.tolist(), strict=False)
        return Partitions([reader(part, start, (low, high), seed, __version__) for part, start in own])

    def read(
        self, part: Source, above: int, ends: tuple[float, float], seed: int | None, version: str
    ) -> Partition:
        check_version(version)
        data = self.roles.weighted(read_table(part, self.plan))
        numbers = (above + np.arange(len(data))) / sum(self.sizes)
        if seed is not None:  # a stream of its own, or the rows that train would be those that are sampled
            numbers = np.random.Generator(np.random.PCG64([1, seed % 2**64]).advance(above)).random(len(data))
        data = data.take(np.flatnonzero((ends[0] <= numbers) & (numbers < ends[1])))
        return Partition(*data.select([*self.inputs, self.target]).separate(-1))


def needs_dask(request: EvaluateRequest) -> bool:
    paths = list(dict.fromkeys([request.training_file, request.tested_file]))
    found = (folder_parts(path, Format()) for path in paths if Path(path).is_dir())
    cells = max((sum(sizes) * len(parts[0].names) for parts, sizes in found if parts), default=0)
    if request.scheduler is None and cells <= limits.FOLDER_CELLS:
        return False
    if not find_spec("dask"):
        raise SetupError(f"a table of {cells:,} cells is left to Dask; {INSTALL_DASK}")
    if files := [path for path in paths if not Path(path).is_dir()]:
        raise OptionError(f"on Dask, evaluate takes folders of Parquet files, and {files[0]} is not one")
    reading, judging = request.reading, request.judging
    given = {
        "-paper": request.paper, "-repeats": request.protocol.repeats, "-p": request.predictions,
        "-save-split": request.save_split, "-by": reading.by, "-group": reading.group,
        "-text": reading.text_features, "-event": request.settings.get("-event"), "-compare": judging.measure,
        "-m": judging.cost_file,
    }  # fmt: skip
    if refused := [flag for flag, value in given.items() if value]:
        raise OptionError(f"{refused[0]} needs the rows in memory, and this table is left to Dask")
    return True


def run(request: EvaluateRequest) -> None:
    with _workers(request):
        try:
            model, tested, mode, origin = _fitted(request)
            found = monitor(model, tested).whole
        except DataError as error:
            raise DataError(error.cause, error.path or request.training_file, error.line) from None
    name, outputs = registry.scheme_of(model).name, request.outputs
    mode, saved = f"{mode}, on Dask ({counted(found.rows, 'test row')})", []
    if request.save_model is not None:
        save_model(model, request.save_model)
        saved.append(f"Saved {name}, {origin}, to {request.save_model}.")
    if outputs.json is not None:
        start = {
            "format_version": FORMAT_VERSION,
            "version": __version__,
            "relation": relation_of(request.tested_file),
        }
        own = {
            "target": model.target_.name,
            "protocol": mode,
            "featured": name,
            "schemes": {name: found.figures},
        }
        write_text(outputs.json, json_text(start | own))
    facts = {"Data": request.training_file, "Test mode": mode, "Model shown": f"{name}, {origin}"}
    if outputs.report is not None:
        _page(model, found, facts).write(outputs.report, outputs.command_line)
        saved.append(f"Saved the report to {outputs.report}.")
    top = "\n".join(f"{key + ':':13}{value}" for key, value in facts.items())
    print(top, *(each.text() for each in accuracy_tables(found)), model.describe(), *saved, sep="\n\n")


@contextmanager
def _workers(request: EvaluateRequest) -> Iterator[None]:
    import dask

    if request.scheduler is None:
        with dask.config.set(scheduler="threads", num_workers=count_slots(request.slots)):
            yield
    else:
        with connected(request.scheduler) as client, dask.config.set(scheduler=client):
            yield


def _fitted(request: EvaluateRequest) -> tuple[Any, Partitions, str, str]:
    """The model, the rows to test it on, the test mode, and where the model came from."""
    protocol, decision = request.protocol, request.judging.decision
    if request.load_model is not None:
        model = load_model(request.load_model)
        model.set_params(**{key: value for key, value in vars(decision).items() if value is not None})
        return (
            model,
            _Folder.at(request.tested_file, request, model).between(0, 1),
            "a saved model",
            "as saved",
        )
    folder = _Folder.at(request.training_file, request)
    model = _estimator(folder, request)
    if request.test_file is not None:
        model.fit(folder.between(0, 1), None)
        tested = _Folder.at(request.test_file, request, model).between(0, 1)
        return model, tested, f"tested on {request.test_file}", "fitted on all training rows"
    is_split, seed = protocol.kind == "percentage", None if protocol.preserve_order else protocol.seed
    share = protocol.percent / 100 if is_split else 1 - 1 / protocol.folds
    model.fit(folder.between(0, share, seed), None)
    mode = protocol.description if is_split else f"one fold of {protocol.folds} held out, seed {seed}"
    return model, folder.between(share, 1, seed), mode, "fitted on the training rows"


def _estimator(folder: _Folder, request: EvaluateRequest) -> Any:
    table = folder.parts[0]
    first = next(table.chunks(folder.plan)).data
    kind: Any = "nominal" if first.attributes[folder.target].is_nominal else "numeric"
    asked = [*(request.schemes or ()), *catalogue.parse_names(request.feature or _SCHEMES[kind])]
    if others := [name for name in asked if name != _SCHEMES[kind]]:
        raise OptionError(f"on Dask the scheme for a {kind} target is {_SCHEMES[kind]}, and not {others[0]}")
    if kind == "numeric" and any(value is not None for value in vars(request.judging.decision).values()):
        raise OptionError("-positive, -threshold and costs are for classes; -nominal makes the target one")
    columns = data_input.Input(first, None, [], table.names, None, ())
    given = {flag: columns.resolve(flag, value) for flag, value in request.settings.items()}
    scheme = EstimatorConfiguration(_SCHEMES[kind], registry.named(_SCHEMES[kind]), kind).configured(given)
    notices.mention_unused(request.settings, [scheme])
    return scheme.deciding(request.judging.decision).estimator().set_params(random_state=request.seed)


def _page(model: Any, found: Batch, facts: dict[str, str]) -> Any:
    from wekaplugin.report.model import add_effects  # matplotlib is slow to import
    from wekaplugin.report.page import Page

    page = Page(f"Predicting {model.target_.name}", facts | {"Data": Path(facts["Data"]).name})
    page.section("Figures")
    page.add(*accuracy_tables(found))
    add_effects(page, model, name=facts["Model shown"])
    return page
