"""This checkout beside a release, on one machine: every command's output, and the time of three.

    git worktree add ../release 6caf953
    python benchmarks/release.py ../release [DATA]

Figures must agree to 1e-9, apart from times. With DATA, the folder of public sets, it takes the times too.
Another processor rounds differently, which is why this is no test.
"""

import json
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[1]
SHORT = "-I 30 -x 3"
COMMANDS = {
    "main": "evaluate auto93.arff -d main.model",
    "paper": "evaluate auto93.arff -paper -schemes LR,NBR,CSONBR -I 30 -runs 3",
    "nbr": "evaluate concrete.arff -schemes NBR -prediction mean -x 3 -d nbr.model",
    "pooled": "evaluate penguins.csv -ignore Bird -schemes PooledNBR -x 3 -d pooled.model",
    "auto": f"evaluate veteran.arff -schemes NBR,CSONBR -n auto {SHORT} -p 1",
    "peak": f"evaluate peak.arff -schemes CSONBR -optimizer spso {SHORT} -backend processes",
    "snb": "evaluate biopsy.arff -d snb.model",
    "mnb": "evaluate penguins.csv -ignore Bird -c Species -schemes MNB -d mnb.model",
    "sparse": "evaluate topics.arff -schemes NB,SNB -x 3 -d sparse.model",
    "csonb": f"evaluate iris.arff -schemes CSONBR {SHORT} -d csonb.model",
    "wrapped": "evaluate veteran.arff -schemes CSONBR -W lazy.IBk -I 2 -swarm-size 4 -x 2",
    "saved": "evaluate -l main.model -T auto93.arff",
    "select": "select topics.arff -split-percentage 66",
    "select-iris": "select iris.arff -N 2",
    "experiment": f"experiment auto93.arff veteran.arff -schemes LR,NBR,CSONBR -n 3,5 {SHORT} -o runs",
}
MODELS = {
    "main": "auto93.arff", "nbr": "concrete.arff", "pooled": "penguins-new.csv", "snb": "biopsy.arff",
    "mnb": "penguins-new.csv", "sparse": "topics.arff", "csonb": "iris.arff",
}  # fmt: skip
NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")
TAKES = 3


def run(checkout: Path, line: str, folder: str) -> str:
    environment = os.environ | {"PYTHONPATH": str(checkout), "WEKA_HOME": folder}
    command = [sys.executable, "-m", "wekaplugin", *line.split()]
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=True
    ).stdout


def outputs(checkout: Path) -> dict[str, Any]:
    lines = {name: f"{line} -json out.json" for name, line in COMMANDS.items()}
    for name, data in MODELS.items():
        lines[f"explain-{name}"] = f"explain {name}.model {data} -rows 1-5 -json out.json"
        lines[f"predict-{name}"] = f"predict {name}.model {data}"
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, line in lines.items():
            text = run(checkout, line, folder)
            found[name] = {"text": _without_times(text)}
            if "-json" in line:
                found[name]["json"] = json.loads(Path(folder, "out.json").read_text())
    return found


def _without_times(text: str) -> list[list[Any]]:
    """Each line as words and numbers. The table of schemes, which -json repeats, has the times."""
    blocks = [block for block in text.split("\n\n") if "Seconds" not in block]
    lines = (NUMBER.split(line) for block in blocks for line in block.splitlines())
    return [[float(part) if k % 2 else part for k, part in enumerate(parts)] for parts in lines]


def differences(old: Any, new: Any, route: str = "") -> Iterator[str]:
    """New keys are no difference."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - {"seconds", "version"}:
            yield from differences(old[key], new.get(key), f"{route}/{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{route}/{place}")
    elif isinstance(old, float) and isinstance(new, float):
        if not math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-9):
            yield f"{route}: {old} became {new}"
    elif old != new:
        yield f"{route}: {old!s:.200} became {new!s:.200}"


def time_ratio(release: Path, line: str) -> str:
    """The quickest of a few takes on each side, in turn."""
    seconds: dict[Path, list[float]] = {release: [], CHECKOUT: []}
    with tempfile.TemporaryDirectory() as folder:
        for checkout in list(seconds) * (10 * TAKES if line.endswith("-h") else TAKES):
            start = time.perf_counter()
            run(checkout, line, folder)
            seconds[checkout].append(time.perf_counter() - start)
    old, new = map(min, seconds.values())
    return f"{new / old:.2f} times the release's {old:.2f} s: {line}"


def main(release: Path, data: Path | None = None) -> None:
    old = outputs(release)
    found = list(differences(old, outputs(CHECKOUT)))
    found.sort(key=lambda each: "/text" in each.partition(":")[0])  # figures before wording
    print(*found[:100], f"{len(found):,} differences in the output of {len(old)} commands", sep="\n")
    if data is not None:
        for line in ("evaluate -h", f"select {next(data.glob('wide/imdb*'))}", "evaluate auto93.arff"):
            print(time_ratio(release, line), flush=True)


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
