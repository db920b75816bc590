"""The public surface of whichever wekaplugin is importable, as lines of text. It uses public names only.

At a release, `python tests/release/surface.py FOLDER` writes the files that later commits are held to.
"""

import contextlib
import dataclasses
import inspect
import io
import json
import re
import sys
import tempfile
import warnings
from pathlib import Path

import wekaplugin
from wekaplugin import plots
from wekaplugin.__main__ import main

WEKA_PACKAGE = re.compile(r"weka/[\w/]+(?=\.class)")
SHORT_SEARCH = {"swarm_size": 4, "max_iter": 1}
QUICK = "-swarm-size 4 -I 1 -x 2 -num-slots 1"
JSON_COMMANDS = {
    "evaluate numbers": f"evaluate veteran.arff -schemes NBR,CSONBR,PooledNBR {QUICK} -d numbers.json",
    "evaluate classes": f"evaluate iris.arff -schemes 1NB,NB,MNB,SNB {QUICK} -d classes.json",
    "select": "select iris.arff -split-percentage 66",
    "explain numbers": "explain numbers.json veteran.arff -rows 1",
    "explain classes": "explain classes.json iris.arff -rows 1",
    "experiment": f"experiment veteran.arff -schemes NBR,CSONBR {QUICK} -o folder",
}


def printed(line):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        assert main(line.split()) == 0, line
    return output.getvalue()


def arguments(name, function):
    """An argument that can be given by position keeps its position."""
    yield name
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        position = "keyword" if each.kind is each.KEYWORD_ONLY else place
        default = "" if each.default is each.empty else f" = {each.default!r}"
        yield f"{name} argument {position}: {each.name}{default}"


def members(name, instance):
    """Methods that scikit-learn or pandas defines are theirs to keep."""
    for member in dir(instance):
        value = getattr(instance, member, None) if not member.startswith("_") else None
        if inspect.ismethod(value) and value.__module__.startswith("wekaplugin"):
            yield from arguments(f"{name}.{member}", value)
        elif value is not None and not callable(value):
            yield f"{name}.{member}"


def tables(name, explanation, with_columns):
    for field in dataclasses.fields(explanation):
        table = getattr(explanation, field.name)
        if table is not None:
            yield f"{name}.{field.name}"
            yield from (f"{name}.{field.name}[{c}]" for c in table.columns if with_columns(field.name))


def estimator(name, kind):
    data = wekaplugin.read_dataset(
        "veteran.arff" if "Regressor" in name or "Survival" in name else "iris.arff"
    )
    (X, y), model = data.xy(), kind()
    model.set_params(**{key: value for key, value in SHORT_SEARCH.items() if "swarm_size" in vars(model)})
    y = y.to_frame("time").assign(event=1) if "Survival" in name else y
    yield from members(name, model.fit(X, y))
    yield from tables(f"{name}.explain_global()", model.explain_global(), lambda _: True)
    if hasattr(model, "explain_local"):
        yield from tables(f"{name}.explain_local()", model.explain_local(X[:1]), "rows".__eq__)


def python():
    for name in wekaplugin.__all__:
        value = getattr(wekaplugin, name)
        yield from [name] if name == "DataWarning" else arguments(name, value)
        if hasattr(value, "fit"):
            yield from estimator(name, value)
    for name in plots.__all__:
        yield from arguments(f"plots.{name}", getattr(plots, name))
    data = wekaplugin.read_dataset("iris.arff")
    yield from members("Dataset", data)
    yield from members("Attribute", data.attributes[0])
    yield from members("DataError", wekaplugin.DataError("cause", "path", 1))


def flags():
    for command in re.findall(r"^  (\w+)", printed("-h"), re.MULTILINE):
        entries = re.split(r"^  (?=-\w)", printed(f"{command} -h"), flags=re.MULTILINE)[1:]
        for entry in entries:
            flag, usage = re.match(r"(\S+) ?(\S*)", entry).groups()
            yield f"{command} {flag}"
            yield from (f"{command} {flag} {word}" for word in usage.split("|") if word.islower())
            if default := re.search(r"Default:\s+(\S+)\.$", entry.split("\n\n")[0].strip()):
                yield f"{command} {flag} by default {default[1]}"


def keys(route, value):
    if isinstance(value, list):
        for item in value:
            yield from keys(f"{route}[]", item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{route}.{key}"
            # A fit chooses the attributes that explain a row, and a model's numbers follow its format.
            if key not in ("evidence", "shifts", "fitted"):
                yield from keys(f"{route}.{key}", item)


def files():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, line in JSON_COMMANDS.items():
            printed(f"{line} -json out.json")
            yield from keys(f"{name}: ", json.loads(Path("out.json").read_text()))
        for name, data in (("numbers", "veteran.arff"), ("classes", "iris.arff")):
            yield from keys(f"model of {name}: ", json.loads(Path(f"{name}.json").read_text()))
            yield f"predict {name}: {printed(f'predict {name}.json {data}').splitlines()[0]}"
        for path in sorted(Path("folder").glob("*.*")):
            columns = path.read_text().splitlines()[0].split(",") if path.suffix == ".csv" else []
            yield from (f"experiment: {path.name} {column}".strip() for column in ["", *columns])


def weka():
    import zipfile

    import jpype

    wekaplugin.start_jvm()
    (jar,) = Path(wekaplugin.__file__).parent.rglob("wekaplugin.jar")
    with zipfile.ZipFile(jar) as archive:
        names = [found[0].replace("/", ".") for found in map(WEKA_PACKAGE.match, archive.namelist()) if found]
    for name in names:
        scheme = jpype.JClass(name)()
        kind = scheme.getClass()
        for method in kind.getMethods():
            if not method.getDeclaringClass().getName().startswith("java."):
                taken = ", ".join(str(each.getSimpleName()) for each in method.getParameterTypes())
                yield f"{name}: {method.getReturnType().getSimpleName()} {method.getName()}({taken})"
        while kind is not None:
            yield from (f"{name} is a {each.getName()}" for each in kind.getInterfaces())
            if kind.getName().startswith("weka."):
                yield f"{name} is a {kind.getName()}"
            kind = kind.getSuperclass()
        yield from (f"{name} -{each.name()} takes {each.numArguments()}" for each in scheme.listOptions())
        defaults = re.findall(r"(-[A-Za-z]\S*) (?!-[A-Za-z])(\S+)", " ".join(map(str, scheme.getOptions())))
        yield from (f"{name} {flag} by default {value}" for flag, value in defaults)


PARTS = {part.__name__: part for part in (python, flags, files, weka)}


def lines(part):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return list(dict.fromkeys(PARTS[part]()))


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(exist_ok=True)
    for part in PARTS:
        Path(sys.argv[1], f"{part}.txt").write_text("\n".join(lines(part)) + "\n")
