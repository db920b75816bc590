"""A single row through WEKA, as Vote or InputMappedClassifier asks for it, here and in a release.

    git worktree add ../release e52bd01
    python benchmarks/weka_row.py ../release DATA    # DATA/modern/wine-red.arff

Each side fits in a JVM of its own, and is then asked for row after row. Times are CPU time, of the JVM and
its worker together, in the best of three rounds. They include the call from Python to Java.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path

import jpype
import psutil

ROOT = Path(__file__).resolve().parents[1]
NUMERIC = ["meta.CSONBR -I 20", "bayes.NBR", "bayes.PooledNBR"]
NOMINAL = ["meta.CSONBR -I 20", "bayes.SNB", "bayes.PooledNB"]


def processor_seconds():
    workers = psutil.Process().children(recursive=True)
    return time.process_time() + sum(sum(worker.cpu_times()[:2]) for worker in workers)


def seconds_per_row(classifier, rows):
    """The rows double until they take half a second, since a worker's time is counted in hundredths."""
    count, seconds = 50, 0.0
    while seconds < 0.5:
        count, start = 2 * count, processor_seconds()
        for row in islice(rows, count):
            classifier.distributionForInstance(row)
        seconds = processor_seconds() - start
    return seconds / count


def measure(path):
    """In whichever checkout Python finds. A class that it lacks is left out."""
    import wekaplugin

    wekaplugin.start_jvm()
    numeric = jpype.JClass("weka.core.converters.ConverterUtils$DataSource").read(str(path))
    to_labels = jpype.JClass("weka.filters.unsupervised.attribute.NumericToNominal")()
    to_labels.setAttributeIndices("last")
    to_labels.setInputFormat(numeric)
    nominal, found = jpype.JClass("weka.filters.Filter").useFilter(numeric, to_labels), {}
    for target, data, schemes in (("a number", numeric, NUMERIC), ("classes", nominal, NOMINAL)):
        data.setClassIndex(data.numAttributes() - 1)
        for name, *options in map(str.split, schemes):
            try:
                classifier = jpype.JClass(f"weka.classifiers.{name}")()
            except TypeError:
                continue
            classifier.setOptions(options)
            classifier.buildClassifier(data)
            rows = cycle(list(data))
            rounds = [seconds_per_row(classifier, rows) for _ in range(3)]
            found[f"{name.partition('.')[2]} | {target}"] = min(rounds)
    return found


def measured_in(checkout, path):
    code = f"import json, runpy; print(json.dumps(runpy.run_path({__file__!r})['measure']({str(path)!r})))"
    environment = os.environ | {"PYTHONPATH": str(checkout), "OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.check_output([sys.executable, "-P", "-c", code], env=environment, text=True)
    return json.loads(output.splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    path = arguments.data / "modern" / "wine-red.arff"
    before, now = (measured_in(checkout.resolve(), path) for checkout in (arguments.release, ROOT))
    print("| Scheme | Target | Release | Now | Times as fast |\n|---|---|--:|--:|--:|")
    for name, seconds in now.items():
        old, ratio = (
            (f"{1e6 * before[name]:,.0f} µs", f"{before[name] / seconds:,.0f}")
            if name in before
            else ("", "")
        )
        print(f"| {name} | {old} | {1e6 * seconds:.1f} µs | {ratio} |")


if __name__ == "__main__":
    main()
