"""Small changes to a course's data."""

from copy import deepcopy

ODD_VALUES = [
    None,
    True,
    -1,
    0,
    0.5,
    1,
    2.0,
    11,
    "",
    " ",
    "voltage",
    [],
    ["x"],
    [[]],
    {},
    {"x": "1"},
]
REMOVED = object()


def every_path(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from every_path(value[key], (*path, key))


def with_value(data, path, value):
    holder = changed = deepcopy(data)
    for key in path[:-1]:
        holder = holder[key]
    if value is REMOVED:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    return changed
