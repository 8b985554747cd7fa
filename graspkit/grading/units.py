"""The spellings of common units, and the unit in which a question asks for its answer."""

import re
from collections import Counter
from fractions import Fraction

from graspkit.errors import UnreadableError

# Units by what they measure: each one's symbol, and then its other names in the singular.
_UNITS = {
    "length": "mm, cm, m meter, km, in inch, ft foot feet, yd yard, mi mile",
    "time": "s second sec, min minute, h hour hr, day, week, month, yr year",
    "speed": "m/s, km/h kph, ft/s, mi/h mph",
    "mass": "mg, g gram gramme, kg, oz ounce, lb pound",
    "volume": "mL ml, cL cl, dL dl, L l ℓ liter, gal gallon",
    "temperature": "°C celsius centigrade, °F fahrenheit, K kelvin",
    "other": "J joule, kJ, N newton, W watt, kW, V volt, A amp ampere ampère, Ω ohm, kΩ kilohm, "
    "C coulomb, F farad, T tesla, dollar, Hz hertz, kHz, Pa pascal, mol mole, rad radian, "
    "° degree deg",
}
_SPELLINGS = [(kind, unit.split()) for kind, units in _UNITS.items() for unit in units.split(",")]
_SYMBOLS = {name: names[0] for _, names in _SPELLINGS for name in names}
_MEASURES = {names[0]: kind for kind, names in _SPELLINGS}
_PREFIX_EXPONENTS = dict(zip("pnμmcdkMGT", (-12, -9, -6, -3, -2, -1, 3, 6, 9, 12), strict=True))
_PREFIX_NAMES = dict(
    zip(
        ["pico", "nano", "micro", "milli", "centi", "deci", "kilo", "mega", "giga", "tera"],
        "pnμmcdkMGT",
        strict=True,
    )
)
_PREFIXED_NAME = re.compile(rf"({'|'.join(_PREFIX_NAMES)})(\w{{3,}})")
_SI_SYMBOL = re.compile(r"([pnμmcdkMGT]?)(mol|Hz|Pa|Wh|eV|[mgsAKNJWVΩCFHTSLM])")
_POWER = re.compile(r"(°?[^\W\d]+|[°'\"])\)? ?\^?\(?(-?\d)?")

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
    return re.sub(r"[ *·^()]", "", _abbreviated(unit))


def is_si_symbol(word: str) -> bool:
    """Whether a word is a metric unit's symbol, with or without a prefix."""
    return bool(_SI_SYMBOL.fullmatch(word))


def same_unit(given: str, wanted: str) -> bool:
    """Whether two units are the same, however each is written.

    Raises:
        UnreadableError: The key has no unit, or one of the two is unknown. An unknown unit may be
            another name for the right one.
    """
    if given == wanted:
        return True
    if not wanted:
        raise UnreadableError("Give the number alone, with no letters or unit.")
    ours, theirs = _powers(given), _powers(wanted)
    # Without its degree sign, C is the coulomb and F the farad, but not beside a temperature.
    ours = {f"°{name}" if f"°{name}" in theirs else name: power for name, power in ours.items()}
    if ours == theirs or _run_together(ours) == _run_together(theirs):
        return True
    differing = ours.keys() ^ theirs.keys()
    if given and not all(name in _MEASURES or is_si_symbol(name) for name in differing):
        if len(wanted) > 2 and given.lower().removesuffix("s") == wanted.removesuffix("s"):
            return True
        raise UnreadableError(f"The unit {given!r:.40} is not understood here.")
    return False


def conversion_factor(given: str, wanted: str) -> Fraction | None:
    """How many of `wanted` make one of `given`, if the two differ only in metric prefixes."""
    (ours, our_size), (theirs, their_size) = map(_without_prefixes, (given, wanted))
    return our_size / their_size if ours == theirs else None


def _abbreviated(unit: str) -> str:
    """The unit with a symbol for each name that is known, and a sign for each word like "per"."""

    def symbol(found: re.Match[str]) -> str:
        word = found[0]
        if len(word) > 2 and not is_si_symbol(word):
            word = word.lower().replace("tre", "ter")
        singulars = (word.removesuffix("s"), word.removesuffix("es")) if len(word) > 2 else ()
        for name in (word, *singulars):
            if name in _SYMBOLS:
                return _SYMBOLS[name]
            if (parts := _PREFIXED_NAME.fullmatch(name)) and parts[2] in _SYMBOLS:
                return _PREFIX_NAMES[parts[1]] + _SYMBOLS[parts[2]]
        return found[0]

    unit = re.sub(r"(?:square|sq\.?) (\w+)", r"\g<1>^2", unit.replace(" per ", "/"))
    unit = re.sub(r"cubic (\w+)", r"\g<1>^3", unit.replace("º", "°").replace("**", "^"))
    unit = unit.replace(" squared", "^2").replace(" cubed", "^3")
    return re.sub(r"°[ °]*", "°", re.sub(r"[^\W\d]+", symbol, unit))


def _powers(unit: str) -> dict[str, int]:
    """Each symbol with its exponent: `m/s^2` and `m s^-2` both give {"m": 1, "s": -2}."""
    powers: Counter[str] = Counter()
    for index, side in enumerate(_abbreviated(unit).split("/")):
        for name, exponent in _POWER.findall(side):
            powers[name] += int(exponent or 1) * (-1 if index else 1)
    return dict(powers)


def _run_together(powers: dict[str, int]) -> str:
    """The unit as people write it with no spaces, so that `ms^-2` matches `m/s^2`."""
    return "".join(name if power == 1 else f"{name}{power}" for name, power in powers.items())


def _without_prefixes(unit: str) -> tuple[dict[str, int], Fraction]:
    """The powers of the base units, and the size that the prefixes give."""
    bases: Counter[str] = Counter()
    size = Fraction(1)
    for name, power in _powers(unit).items():
        parts = _SI_SYMBOL.fullmatch(name)
        prefix, base = parts.groups() if parts else ("", name)
        bases[base] += power
        size *= Fraction(10) ** (_PREFIX_EXPONENTS.get(prefix, 0) * power)
    return dict(bases), size


def asked_unit(question: str) -> str | None:
    """The unit in which an English question asks for its answer, if that is clear.

    It is clear if the question names the unit ("in km"), or if it asks for a quantity such as a
    length and gives all its lengths in one unit.
    """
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
