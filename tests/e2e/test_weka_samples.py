"""Models that WEKA saved with an earlier release still load and predict. Never rewrite these samples."""

import json

import numpy as np
import pytest

from tests.places import SAMPLES
from wekaplugin import read_dataset
from wekaplugin.bridge.client.instances import to_instances
from wekaplugin.bridge.client.jvm import java_class
from wekaplugin.bridge.schemes import OPTIONS
from wekaplugin.data.io.bundled import bundled_sets

RECORDS = {
    name: record
    for path in sorted(SAMPLES.glob("weka-?.json"))
    for name, record in json.loads(path.read_text()).items()
}


@pytest.mark.parametrize("name", RECORDS)
def test_a_sample_keeps_its_options_and_predictions(name):
    record = RECORDS[name]
    model = java_class("weka.core.SerializationHelper").read(str(SAMPLES / name))
    assert set(record["options"].split()) <= set(" ".join(model.getOptions()).split())
    rows = to_instances(read_dataset(bundled_sets()[record["data"]]), -1)
    predictions = [model.distributionForInstance(row) for row in list(rows)[::60]]
    np.testing.assert_allclose(np.array(predictions), record["predictions"], rtol=1e-6, atol=1e-12)
    for row, interval in zip(list(rows)[::60], record.get("intervals", ()), strict=False):
        assert list(model.predictIntervals(row, 0.9)[0]) == pytest.approx(interval)


@pytest.mark.parametrize("scheme", OPTIONS)
def test_every_class_has_a_sample(scheme):
    assert any(f".{scheme}".encode() in (SAMPLES / name).read_bytes() for name in RECORDS)
