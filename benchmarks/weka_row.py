"""A single row through WEKA, as Vote or InputMappedClassifier asks for it.

python benchmarks/weka_row.py DATA    # DATA/modern/wine-red.arff

Times are CPU time, in the best of three rounds. They include the call from Python to Java.
"""

import sys
import time
from itertools import cycle, islice
from pathlib import Path

import jpype

import wekaplugin

NUMERIC = ["meta.CSONBR -I 20", "bayes.NBR", "bayes.PooledNBR"]
NOMINAL = ["meta.CSONBR -I 20", "bayes.SNB", "bayes.PooledNB"]


def seconds_per_row(classifier, rows):
    """The rows double until they take half a second."""
    count, seconds = 50, 0.0
    while seconds < 0.5:
        count, start = 2 * count, time.process_time()
        for row in islice(rows, count):
            classifier.distributionForInstance(row)
        seconds = time.process_time() - start
    return seconds / count


def measure(path):
    wekaplugin.start_jvm()
    numeric = jpype.JClass("weka.core.converters.ConverterUtils$DataSource").read(str(path))
    to_labels = jpype.JClass("weka.filters.unsupervised.attribute.NumericToNominal")()
    to_labels.setAttributeIndices("last")
    to_labels.setInputFormat(numeric)
    nominal, found = jpype.JClass("weka.filters.Filter").useFilter(numeric, to_labels), {}
    for target, data, schemes in (("a number", numeric, NUMERIC), ("classes", nominal, NOMINAL)):
        data.setClassIndex(data.numAttributes() - 1)
        for name, *options in map(str.split, schemes):
            classifier = jpype.JClass(f"weka.classifiers.{name}")()
            classifier.setOptions(options)
            classifier.buildClassifier(data)
            rows = cycle(list(data))
            rounds = [seconds_per_row(classifier, rows) for _ in range(3)]
            found[f"{name.partition('.')[2]} | {target}"] = min(rounds)
    return found


if __name__ == "__main__":
    for name, seconds in measure(Path(sys.argv[1], "modern", "wine-red.arff")).items():
        print(f"| {name} | {1e6 * seconds:.1f} µs |")
