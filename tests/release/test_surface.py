"""Whatever a release offered is still offered. The files beside this one are never regenerated."""

from pathlib import Path

import pytest

from tests.release import surface


@pytest.mark.parametrize("part", ["python", "flags", "files", pytest.param("weka", marks=pytest.mark.slow)])
def test_every_released_name_remains(part):
    records = list(Path(__file__).parent.glob(f"*/{part}.txt"))
    released = {line for record in records for line in record.read_text().splitlines()}
    assert released
    assert sorted(released - set(surface.lines(part))) == []
