"""The runs that a folder holds, as they stand, whichever release made them: ``experiment -stored``."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np

from wekaplugin.data.dataset import PERCENT
from wekaplugin.data.schema.alignment import mapped
from wekaplugin.evaluation import metrics
from wekaplugin.evaluation.experiment.running import Experiment, Failure
from wekaplugin.evaluation.experiment.store import StoredRun, fingerprint, read_run
from wekaplugin.evaluation.protocols import Problem
from wekaplugin.schemes import registry


def stored_experiment(problems: Mapping[str, Problem], folder: Path, failures: list[Failure]) -> Experiment:
    by_data = defaultdict[str, list[StoredRun]](list)
    for each in filter(None, map(read_run, sorted(folder.glob("*.json")))):
        by_data[each.identity["data"]].append(each)
    found = {
        name: by_data[fingerprint(problem)] + _from_before(problem, by_data)
        for name, problem in problems.items()
    }
    titles = _titles([each for own in found.values() for each in own])
    runs: dict[str, Any] = {name: defaultdict(list) for name in problems}
    descriptions: dict[str, Any] = {name: {} for name in problems}
    for name, own in found.items():
        if not own:
            cause = f"{folder} holds no run of {name} with this target and test mode"
            failures.append(Failure(name, None, cause))
        for each in sorted(own, key=lambda each: (titles[each.run], each.run.seed or 0)):
            if classes := problems[name].classes:
                for scores in (each.run.scores, *each.run.folds):  # 0.1 did not store it
                    scores.setdefault("brier", metrics.brier(scores["rmse"], len(classes)))
            runs[name][title := titles[each.run]].append(each.run)
            descriptions[name][title] = {"options": each.identity["options"], "release": each.release}
    return Experiment(problems, descriptions, runs, failures, len(titles), 0)


def _from_before(problem: Problem, by_data: Mapping[str, list[StoredRun]]) -> list[StoredRun]:
    """Releases up to 0.2 read 35% as 35."""
    hundredfold = np.vectorize(lambda x: float(Decimal(str(x)).scaleb(2)), otypes=[float])
    data = problem.data
    columns = [j for j, attribute in enumerate(data.attributes) if attribute.habits.unit == PERCENT]
    data = replace(data, values=mapped(data, dict.fromkeys(columns, hundredfold)))
    return by_data[fingerprint(replace(problem, data=data))] if columns else []


def _titles(stored: Sequence[StoredRun]) -> dict[Any, str]:
    """By run: its scheme, the options in which that scheme's runs differ, and its release."""
    alike, titles = defaultdict[tuple[str, str], list[StoredRun]](list), {}
    for each in stored:
        alike[_short_name(each.identity), each.release].append(each)
    for (scheme, release), own in alike.items():
        settings = [each.identity["options"] | {"revision": each.identity.get("revision")} for each in own]
        for each, setting in zip(own, settings, strict=True):
            differing = (flag for flag in setting if any(s.get(flag) != setting[flag] for s in settings))
            words = (f"{flag} {setting[flag]}" for flag in differing if setting[flag] is not None)
            titles[each.run] = " ".join([scheme, *words, f"({release})"])
    return titles


def _short_name(identity: Mapping[str, Any]) -> str:
    kind, options = identity["scheme"], {flag[1:]: value for flag, value in identity["options"].items()}
    ours = (s.name for s in registry.SCHEMES if kind in s.class_names and s.fixed.items() <= options.items())
    return next(ours, None) or next((b.name for b in registry.BASELINES if b.weka_class == kind), kind)
