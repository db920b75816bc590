"""Writes each option's getter, setter and tip text, which WEKA's property sheet finds by their names.

They go into a copy of the class itself. Inherited from an interface, they would be invisible to the sheet
before Java 21.
"""

from collections.abc import Iterable

from wekaplugin.options.option import Option

_ACCESSORS = """
  public {kind} get{Name}() {{ return settings.{reader}("{flag}"); }}
  public void set{Name}({kind} value) {{ settings.set("{flag}", value); }}
  public String {name}TipText() {{ return settings.tip("{flag}"){hint}; }}
"""
_READERS = {
    "boolean": "isOn",
    "int": "integer",
    "double": "number",
    "weka.core.SelectedTag": "choice",
    "String": "text",
}


def with_accessors(source: str, options: Iterable[Option]) -> str:
    """The source of a class that has a field `settings`. Its own lines keep their numbers."""
    return source[: source.rindex("}")] + "".join(map(_accessors, options)) + "}\n"


def _accessors(option: Option) -> str:
    first, *others = option.flag[1:].split("-")
    name = option.weka_name or first.lower() + "".join(map(str.capitalize, others))
    kind = _java_type(option)
    hint = ' + " 0 means no limit."' if option.default is None and kind in ("int", "double") else ""
    return _ACCESSORS.format(
        kind=kind,
        name=name,
        Name=name[0].upper() + name[1:],
        reader=_READERS[kind],
        flag=option.flag[1:],
        hint=hint,
    )


def _java_type(option: Option) -> str:
    """Text stands in wherever a narrower type could not hold every value, or the lack of one."""
    if option.kind is bool:
        return "boolean"
    if option.kind not in (int, float):
        return "weka.core.SelectedTag" if option.choices and option.default is not None else "String"
    if option.choices or (option.default is None and option.low <= 0):
        return "String"
    return "int" if option.kind is int else "double"
