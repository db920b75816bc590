"""python jpmml.py FOLDER: JPMML-Evaluator scores each NAME.pmml on NAME.json. It needs a JVM to itself."""

import json
import sys
from pathlib import Path

from jpmml_evaluator import make_evaluator

sys.path[:] = [each for each in sys.path if not Path(each, "java").is_dir()]  # ours would hide JPype's

for path in Path(sys.argv[1]).glob("*.pmml"):
    try:
        evaluator = make_evaluator(str(path)).verify()
        found = [evaluator.evaluate(row) for row in json.loads(path.with_suffix(".json").read_text())]
    except Exception as error:
        found = str(error)
    path.with_suffix(".out").write_text(json.dumps(found, default=str))
