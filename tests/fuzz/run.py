"""Fuzz one parser with atheris: python -m tests.fuzz.run TARGET FOLDER [libFuzzer's flags]

FOLDER keeps the corpus between runs, and any input that fails. Such an input belongs in the parser's tests.
"""

import os
import re
import shutil
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris

CAPS = ["-max_total_time=600", "-timeout=20", "-rss_limit_mb=2048", "-max_len=4096"]


def compiled_modules() -> list[str]:
    root = Path(__file__).parents[2]
    paths = [
        path
        for path in (root / "wekaplugin").rglob("*.py")
        if re.search("^@.*(kernel|jit|intrinsic)", path.read_text("utf-8"), re.M)
    ]
    return [".".join(path.relative_to(root).with_suffix("").parts) for path in paths]


def main(name: str, folder: Path, flags: list[str]) -> None:
    warnings.simplefilter("ignore")
    os.environ["NUMBA_BOUNDSCHECK"] = "1"
    # numba cannot compile what atheris has instrumented.
    traced = atheris.instrument_imports(include=["wekaplugin"], exclude=compiled_modules())
    with traced, tempfile.TemporaryDirectory() as scratch:
        from tests.fuzz.targets import TARGETS
        from wekaplugin import DataError

        target, path = TARGETS[name], Path(scratch, f"input.{name}")
        corpus, words = folder / "corpus", folder / "words"
        corpus.mkdir(parents=True, exist_ok=True)
        for seed in target.seeds:
            shutil.copyfile(seed, corpus / seed.name)
        escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in target.words.split())
        words.write_text("".join(f'"{word}"\n' for word in escaped))

        def attempt(data: bytes) -> None:
            path.write_bytes(data)
            with suppress(DataError):
                target.check(path)

        places = [str(corpus), f"-dict={words}", f"-artifact_prefix={folder}/"]
        atheris.Setup([name, *places, *CAPS, *target.flags, *flags], attempt)
        atheris.Fuzz()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
