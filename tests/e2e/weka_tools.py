"""Helpers for the tests that run WEKA. As a script, it runs several command lines of weka.Run in one JVM."""

import json
import os
import sys
import time
from contextlib import contextmanager

import jpype
import numpy as np
import psutil

from wekaplugin.bridge.runtime import find_java, weka_jars
from wekaplugin.data.dataset import Attribute, Dataset

LINEAR_REGRESSION = "weka.classifiers.functions.LinearRegression"
NAIVE_BAYES = "weka.classifiers.bayes.NaiveBayes"
_KINDS = {0: "numeric", 1: "nominal", 2: "string", 3: "date"}
CSONBR = "weka.classifiers.meta.CSONBR"
NBR, POOLED, SNB = (f"weka.classifiers.bayes.{name}" for name in ("NBR", "PooledNBR", "SNB"))
ATTRIBUTE_EVAL, SUBSET_EVAL, SEARCH = (
    f"weka.attributeSelection.SNB{name}" for name in ("AttributeEval", "SubsetEval", "Search")
)


def start_plain_weka(*flags):
    """A JVM like a user's own: it has our schemes only if the package is installed."""
    java = find_java(with_windows="DISPLAY" in os.environ)
    jars = list(map(str, weka_jars()))
    jpype.startJVM(str(java.library), *java.flags, *flags, classpath=jars, convertStrings=True)


@contextmanager
def java_output():
    """Yield a function that returns what Java has printed so far, on both streams."""
    system, buffer = jpype.JClass("java.lang.System"), jpype.JClass("java.io.ByteArrayOutputStream")()
    out, err, stream = system.out, system.err, jpype.JClass("java.io.PrintStream")(buffer, True, "UTF-8")
    system.setOut(stream)
    system.setErr(stream)
    try:
        yield lambda: buffer.toString("UTF-8")
    finally:
        system.setOut(out)
        system.setErr(err)


def printed_by(class_name, *words):
    with java_output() as printed:
        jpype.JClass(class_name).main([str(word) for word in words])
        return printed()


def wait_until(condition, seconds=120):
    """The first true value of `condition`. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def find_worker(parent=None):
    """The worker of this process's JVM, or of another's."""
    for child in psutil.Process(parent).children():
        try:
            if "wekaplugin.bridge.worker" in child.cmdline():
                return child
        except psutil.Error:
            continue
    return None


def wait_until_busy(worker, seconds=0.3):
    """Return once a call's thread has computed for a while. The main thread only imports and reads."""

    def worked():
        return sum(thread.user_time for thread in worker.threads() if thread.id != worker.pid)

    before = worked()
    wait_until(lambda: worked() > before + seconds)


def is_idle(worker):
    try:
        return worker.cpu_percent(0.3) == 0
    except psutil.NoSuchProcess:
        return True


def from_instances(instances):
    """The cells of a ``weka.core.Instances``, dense."""
    attributes = tuple(_from_attribute(instances.attribute(j)) for j in range(instances.numAttributes()))
    values = np.empty((instances.numInstances(), len(attributes)))
    for j in range(len(attributes)):
        values[:, j] = instances.attributeToDoubleArray(j)
    weights = np.array([row.weight() for row in instances], dtype=np.float64)
    return Dataset(attributes, values, weights, instances.relationName())


def _from_attribute(attribute):
    labels = tuple(attribute.value(k) for k in range(attribute.numValues()))
    return Attribute(attribute.name(), _KINDS[attribute.type()], labels, attribute.getDateFormat() or None)


if __name__ == "__main__":
    start_plain_weka("-Djava.awt.headless=true", "-XX:TieredStopAtLevel=1")
    print(json.dumps([printed_by("weka.Run", *words) for words in json.load(sys.stdin)]))
