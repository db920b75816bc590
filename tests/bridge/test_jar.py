"""The prebuilt jar matches its sources. No compiler is needed."""

import shutil
import zipfile

from java.declarations import declared_properties, source_hash
from tests.places import ROOT
from wekaplugin.bridge.runtime import PLUGIN_JAR

JAVA = ROOT / "java"
REBUILD = "the jar is out of date; run python java/build.py"
JAVA_8 = 52


def jar_files():
    with zipfile.ZipFile(PLUGIN_JAR) as jar:
        return {name: jar.read(name) for name in jar.namelist()}


def test_the_jar_was_built_from_these_sources():
    assert source_hash(JAVA) in jar_files()["META-INF/MANIFEST.MF"].decode(), REBUILD


def test_the_jar_has_the_options_and_version_that_python_declares():
    assert jar_files()["wekaplugin/declared.properties"].decode() == declared_properties(), REBUILD


def test_every_source_has_a_class_for_java_8():
    files = jar_files()
    names = [path.relative_to(JAVA / "src").with_suffix(".class") for path in JAVA.rglob("*.java")]
    assert {int.from_bytes(files[name.as_posix()][6:8]) for name in names} == {JAVA_8}


def test_the_hash_notices_an_edit_but_not_line_ends(tmp_path):
    source = shutil.copytree(JAVA, tmp_path / "java") / "src/wekaplugin/Wire.java"
    source.write_bytes(source.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    assert source_hash(tmp_path / "java") == source_hash(JAVA)
    source.write_bytes(source.read_bytes() + b"// an edit")
    assert source_hash(tmp_path / "java") != source_hash(JAVA)
