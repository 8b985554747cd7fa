"""The spellings of common units, and the unit in which a question asks for its answer."""

import re

from graspkit.errors import UnreadableError

# By what they measure: each unit's symbol, and its names in the singular. None is ever converted.
_UNITS = {
    "length": "mm millimeter, cm centimeter, m meter, km kilometer, in inch, ft foot feet, "
    "yd yard, mi mile",
    "time": "s second sec, min minute, h hour hr, day, week, month, yr year",
    "speed": "m/s, km/h kph, ft/s, mi/h mph",
    "mass": "mg milligram, g gram, kg kilogram, oz ounce, lb pound",
    "volume": "mL ml milliliter, L liter, gal gallon",
    "other": "J joule, kJ kilojoule, N newton, W watt, kW kilowatt, V volt, A amp ampere, Ω ohm, "
    "dollar, Hz hertz, kHz, Pa pascal, K kelvin, mol mole, rad radian, ° degree deg º",
}
_SPELLINGS = [(kind, unit.split()) for kind, units in _UNITS.items() for unit in units.split(",")]
_SYMBOLS = {name: names[0] for _, names in _SPELLINGS for name in names}
_MEASURES = {names[0]: kind for kind, names in _SPELLINGS}
_WORD = re.compile(r"[a-z]{3,}s|[a-z]{5,}")

_UNIT = r"(?:square |cubic )?[^\W\d]+(?:(?: per |/)[^\W\d]+)?(?:\^\d)?"
_NAMED = re.compile(
    r"\b(?i:how many|(?:what is|find) the (?:\w+ )?number of) (?:more |total )?"
    rf"((?=\w+s\b|feet|people|square|cubic){_UNIT})"
    rf"|\b(?:in|into|to)(?: units of)? ({_UNIT})(?=[?).,]| and |$)"
    rf"|(?:nearest|long in|far in) ({_UNIT})"
)
_AS_PERCENT = re.compile(r"_ ?%|(?:to a|as a|nearest) percent\b")
_GIVEN = re.compile(rf"\d[ -]?(?!in \w)({_UNIT})")
_ASKS_FOR = {
    "length": "how (?:far|high|tall|wide|deep)|height|length|width|distance|perimeter|radius",
    "time": "how (?:long|old)",
    "speed": "how fast|(?<!angular )(?:speed|velocity)",
    "mass": "(?<!center of )mass|weight?",
}
_REQUEST = re.compile(r"(?i)\b(?:how|what|find|calculate|determine)\b(?: [\w'’]+){1,5}")


def symbols(unit: str) -> str:
    """A unit in one spelling: `metres per second` and `m / s` both give `m/s`."""

    def symbol(found: re.Match[str]) -> str:
        word = found[0].lower().replace("tre", "ter") if len(found[0]) > 2 else found[0]
        singulars = (word.removesuffix("s"), word.removesuffix("es")) if len(word) > 2 else ()
        known = (_SYMBOLS[name] for name in (found[0], word, *singulars) if name in _SYMBOLS)
        return next(known, found[0])

    unit = re.sub(r"(?:square|sq\.?) (\w+)", r"\g<1>^2", unit.replace(" per ", "/"))
    unit = re.sub(r"cubic (\w+)", r"\g<1>^3", unit).replace(" squared", "^2")
    return re.sub(r"[ *·^()]", "", re.sub(r"[^\W\d]+", symbol, unit))


def same_unit(given: str, wanted: str) -> bool:
    """Compare two results of `symbols`. A word that is not known may be a name for anything."""
    if given and not wanted:
        raise UnreadableError("Give the number alone, with no letters or unit.")
    if given and given != wanted and (_WORD.fullmatch(given) or _WORD.fullmatch(wanted)):
        if given.removesuffix("s") == wanted.removesuffix("s"):
            return True
        raise UnreadableError(f"The unit {given!r:.40} is not understood here.")
    return given == wanted


def asked_unit(question: str) -> str | None:
    """The unit that plain English asks for: by name, or as its only one for what is asked."""
    request = "".join(_REQUEST.findall(question)[-1:])
    if re.search(r"(?i)(what|the) percent(age)?\b", request) or _AS_PERCENT.search(question):
        return "%"
    for counted, *named in reversed(_NAMED.findall(question)):
        unit = counted or "".join(named)
        if counted or _is_known(unit):
            return str(unit)
    if "___" in question:  # a blank may stand for anything
        return None
    kinds = [kind for kind, words in _ASKS_FOR.items() if re.search(rf"(?i)\b({words})\b", request)]
    given = set(map(symbols, _GIVEN.findall(question)))
    given |= {part for unit in given for part in unit.split("/")}  # the answer may be in either
    fitting = [unit for unit in given if [_MEASURES.get(unit)] == kinds]
    return fitting[0] if len(fitting) == 1 else None


def _is_known(unit: str) -> bool:
    parts = symbols(unit).rstrip("23").split("/")
    return all(part in _MEASURES and part != "A" for part in parts)  # "to A" names a point
