"""Declaring an option and building the jar is all that it takes to have it in WEKA."""

import shutil
import subprocess
import sys

import pytest

from tests.places import ROOT

SCRIPT = """
import sys
from dataclasses import replace
from pathlib import Path

from wekaplugin.bridge import runtime
from wekaplugin.options.option import Option
from wekaplugin.schemes import registry

added = (
    Option("-text-columns", "text_columns", str, None, 'Columns of "free" text.'),
    Option("-floor", "floor", float, None, "It may be 0, or absent."),
)
old = registry.named("NBR")
registry.SCHEMES[registry.SCHEMES.index(old)] = replace(old, options=(*added, *old.options))
runtime.PLUGIN_JAR = Path("new.jar").resolve()
sys.path.append(sys.argv[1])
import build
build.main([])

from wekaplugin.bridge.client.jvm import java_class
from wekaplugin.bridge.schemes import keywords

scheme, copy = java_class(old.weka_class)(), java_class(old.weka_class)()
assert (scheme.getTextColumns(), scheme.getFloor(), scheme.getOptions()[0]) == ("", "", "-prediction")
columns = "first name,gr\\u00f6\\u00dfe"
scheme.setTextColumns(columns)
scheme.setFloor("0")
utils = java_class("weka.core.Utils")
copy.setOptions(utils.splitOptions(utils.joinOptions(scheme.getOptions())))
assert keywords("NBR", list(copy.getOptions())[:4]) == {"text_columns": columns, "floor": 0}
assert scheme.textColumnsTipText() == added[0].help
assert added[0].help in next(iter(scheme.listOptions())).description()
"""


@pytest.mark.skipif(not shutil.which("javac"), reason="it needs a Java compiler")
def test_a_declared_option_reaches_weka_and_comes_back(tmp_path):
    subprocess.run([sys.executable, "-c", SCRIPT, ROOT / "java"], cwd=tmp_path, check=True)
