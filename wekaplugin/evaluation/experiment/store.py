"""Finished runs on disk, one file each, named by a hash of all that decides the result."""

import hashlib
import json
import math
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wekaplugin import __version__
from wekaplugin.errors import DataWarning, OptionError
from wekaplugin.evaluation.configurations import Configuration
from wekaplugin.evaluation.metrics import Scores
from wekaplugin.evaluation.protocols import Problem
from wekaplugin.evaluation.trials import Run
from wekaplugin.files import StrPath, check_writable, write_text
from wekaplugin.text.plain_json import json_text

FORMAT_VERSION = 1


def fingerprint(problem: Problem) -> str:
    """A hash of the header, cells, weights, target, folds and stakes; not of the file's name or layout."""
    data = problem.data
    header = [[a.name, a.kind, a.labels] for a in data.attributes]
    digest = hashlib.sha256(json.dumps([header, problem.target]).encode())
    cells = [data.values.indptr, data.values.indices, data.values.data] if data.is_sparse else [data.values]
    for array in (*cells, data.weights, *(rows for fold in problem.folds for rows in fold)):
        numbers = np.ascontiguousarray(array, dtype="<f8")
        digest.update(repr(numbers.shape).encode())
        digest.update(numbers.data)
    if problem.groups is not None:
        digest.update(problem.groups.astype("<i8").data)
    if stakes := problem.stakes.to_json(problem.classes or ()):
        digest.update(json.dumps(stakes).encode())
    return digest.hexdigest()


def identity(problem_hash: str, scheme: Configuration, seed: int | None) -> dict[str, Any]:
    return {
        "data": problem_hash,
        "scheme": scheme.kind,
        "revision": scheme.entry.revision,
        "options": json.loads(json.dumps(scheme.settings())),  # as it will be read back
        "seed": seed,
    }


def make_folder(folder: StrPath) -> None:
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OptionError(f"cannot make the folder {folder}: {error.strerror}") from None


class RunStore:
    """Several processes may share a folder, since a file appears whole or not at all."""

    def __init__(self, folder: StrPath) -> None:
        self._folder = Path(folder)
        make_folder(folder)
        check_writable(self._folder / "run.json")

    def has_outdated(self, identity: dict[str, Any]) -> bool:
        """Whether an earlier revision of the scheme made this run."""
        return any(self.path(identity | {"revision": k}).exists() for k in range(1, identity["revision"]))

    def load(self, identity: dict[str, Any]) -> Run | None:
        found = read_run(path) if (path := self.path(identity)).exists() else None
        return found.run if found and found.identity == identity else None

    def save(self, identity: dict[str, Any], run: Run) -> None:
        document = {"format_version": FORMAT_VERSION, "version": __version__, "identity": identity}
        write_text(self.path(identity), json_text(document | asdict(run)))

    def path(self, identity: dict[str, Any]) -> Path:
        text = json.dumps([FORMAT_VERSION, identity], sort_keys=True)
        return self._folder / f"{hashlib.sha256(text.encode()).hexdigest()[:32]}.json"


class StoredRun(NamedTuple):
    release: str
    identity: dict[str, Any]
    run: Run


def read_run(path: Path) -> StoredRun | None:
    """Of any release. 0.1 named itself in the identity."""
    try:
        saved = json.loads(path.read_bytes())
        own, folds = saved["identity"], list(map(_scores, saved["folds"]))
        if saved["format_version"] == FORMAT_VERSION and own.keys() >= {"data", "scheme", "options"}:
            run = Run(own["seed"], _scores(saved["scores"]), folds, list(saved["notes"]))
            return StoredRun(str(saved.get("version") or own["version"]), own, run)
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    warnings.warn(f"{path} is damaged, so its run does not count", DataWarning, stacklevel=2)
    return None


def _scores(saved: dict[str, float | None]) -> Scores:
    return {name: math.nan if value is None else float(value) for name, value in saved.items()}
