"""A `Dataset` as WEKA's Instances, and back. Cells mean the same on both sides."""

from typing import Any

import jpype
import numpy as np
from scipy import sparse

from wekaplugin.bridge.client.jvm import java_class
from wekaplugin.data.dataset import Attribute, Dataset

_ISO_DATE = "yyyy-MM-dd'T'HH:mm:ss"


def to_instances(data: Dataset, target: int | None = None) -> Any:
    """A ``weka.core.Instances``, sparse if `data` is."""
    attributes = java_class("java.util.ArrayList")([_to_attribute(a) for a in data.attributes])
    instances = java_class("weka.core.Instances")(data.relation, attributes, len(data))
    if target is not None:
        instances.setClassIndex(data.index(target))
    if data.is_sparse:
        for row in _sparse_rows(data):
            instances.add(row)
    elif data.values.size:
        cells, weights = (np.ascontiguousarray(each, np.float64) for each in (data.values, data.weights))
        java_class("wekaplugin.Job").addRows(instances, *map(jpype.JArray.of, (cells, weights)))
    return instances


def _to_attribute(attribute: Attribute) -> Any:
    make = java_class("weka.core.Attribute")
    if attribute.kind == "nominal":
        return make(attribute.name, java_class("java.util.ArrayList")(list(attribute.labels)))
    if attribute.kind == "date":
        return make(attribute.name, attribute.date_format or _ISO_DATE)
    result = make(attribute.name, attribute.kind == "string")
    for text in attribute.labels:
        result.addStringValue(text)
    return result


def _sparse_rows(data: Dataset) -> list[Any]:
    make = java_class("weka.core.SparseInstance")
    cells = sparse.csr_array(data.values, dtype=np.float64).sorted_indices()
    columns = cells.indices.astype(np.int32)
    doubles, ints, width = jpype.JDouble[:], jpype.JInt[:], len(data.attributes)
    spans = map(slice, cells.indptr[:-1], cells.indptr[1:])
    return [
        make(weight, doubles(cells.data[span]), ints(columns[span]), width)
        for weight, span in zip(data.weights.tolist(), spans, strict=True)
    ]
