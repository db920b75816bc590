"""Builds wekaplugin/bridge/wekaplugin.jar. The same sources and compiler give the same bytes.

python java/build.py          rebuild the jar, after a change to java/, to an option or to the version
python java/build.py -check   compile, change nothing, and fail if the jar is out of date
"""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from accessors import with_accessors
from declarations import declared_properties, source_hash

from wekaplugin.bridge.packaging.archives import archive
from wekaplugin.bridge.runtime import PLUGIN_JAR, weka_jars
from wekaplugin.files import replacing
from wekaplugin.schemes.registry import weka_classes

JAVA = Path(__file__).resolve().parent
MANIFEST = "META-INF/MANIFEST.MF"
DECLARED = "wekaplugin/declared.properties"
# Compilers from 20 on warn that release 8 is old, under the heading "options".
FLAGS = ("--release", "8", "-Xlint:all,-options", "-Werror", "-encoding", "UTF-8", "-proc:none")


def build(javac: str) -> dict[str, bytes]:
    """The jar's files. The manifest's lines must stay within 72 bytes, so the hash is folded."""
    version = subprocess.run([javac, "-version"], capture_output=True, text=True, check=True).stdout.strip()
    manifest = (
        f"Manifest-Version: 1.0\r\nCreated-By: {version}\r\nSource-SHA256: \r\n {source_hash(JAVA)}\r\n\r\n"
    )
    files = {MANIFEST: manifest.encode(), DECLARED: declared_properties().encode("ascii")}
    with tempfile.TemporaryDirectory() as folder:
        class_path = os.pathsep.join(map(str, weka_jars()))
        sources = complete_sources(Path(folder))
        if subprocess.run([javac, *FLAGS, "-cp", class_path, "-d", folder, *sources]).returncode:
            sys.exit("java/ does not compile cleanly")
        classes = {path.relative_to(folder).as_posix(): path for path in Path(folder).rglob("*.class")}
        return files | {name: classes[name].read_bytes() for name in sorted(classes)}


def complete_sources(folder: Path) -> list[Path]:
    """The files to compile. The classes that have options are copied into `folder`, with their accessors."""
    sources = set(JAVA.rglob("*.java"))
    for name, options in weka_classes().items():
        source = JAVA / "src" / f"{name.replace('.', '/')}.java"
        copy = folder / source.name
        copy.write_text(with_accessors(source.read_text("utf-8"), options), "utf-8")
        sources ^= {source, copy}
    return sorted(sources)


def is_current(built: dict[str, bytes]) -> bool:
    """Classes are compared only if one compiler made both."""
    with zipfile.ZipFile(PLUGIN_JAR) as jar:
        shipped = {name: jar.read(name) for name in jar.namelist()}
    if shipped[MANIFEST] == built[MANIFEST]:
        return shipped == built
    return source_hash(JAVA).encode() in shipped[MANIFEST] and shipped[DECLARED] == built[DECLARED]


def main(words: list[str]) -> None:
    if words not in ([], ["-check"]):
        sys.exit(__doc__)
    built = build(
        shutil.which("javac") or sys.exit("javac is not on PATH; install a JDK, version 11 or later")
    )
    if not words:
        with replacing(PLUGIN_JAR, binary=True) as stream:
            stream.write(archive(built))
    elif not is_current(built):
        sys.exit("the jar is out of date; run python java/build.py")


if __name__ == "__main__":
    main(sys.argv[1:])
