"""Every released name remains, with its parameters. Run this file to print the list for a new release."""

import enum
import inspect
from pathlib import Path

import crout

RELEASED = Path(__file__).parents[3] / "tests/released/python.txt"


def signatures(name, function):
    """Yields the signature, and then those from which it could have grown by gaining optional parameters."""
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    yield f"{name}{inspect.Signature(parameters)}"
    while optional := [each for each in parameters if each.default is not each.empty]:
        parameters.remove(optional[-1])
        yield f"{name}{inspect.Signature(parameters)}"


def members(name, class_):
    for base in class_.__mro__[1:-1]:
        if base.__name__ in ("LinAlgError", "RuntimeError", "RuntimeWarning", "int", "tuple"):
            yield [f"{name} is a {base.__name__}"]
    if issubclass(class_, enum.Enum):
        yield from ([f"{name}.{member.name} = {member.value}"] for member in class_)
    elif issubclass(class_, tuple):
        yield [f"{name}{class_._fields}"]
    elif issubclass(class_, dict):
        yield from ([f"{name}[{key!r}]"] for key in class_.__annotations__)
    else:
        for key, member in vars(class_).items():
            if not key.startswith("_") or key in ("__enter__", "__exit__"):
                yield list(signatures(f"{name}.{key}", member)) if callable(member) else [f"{name}.{key}"]


def interface():
    """Yields for each public name its line in the list, followed by the older lines that it still satisfies."""
    for name in crout.__all__:
        found = getattr(crout, name)
        yield [name] if inspect.isclass(found) else list(signatures(name, found))
        if inspect.isclass(found):
            yield from members(name, found)


def test_the_released_interface_remains():
    released = set(RELEASED.read_text().splitlines())
    assert "solve(a, b, **options)" in released
    assert released - {line for lines in interface() for line in lines} == set()


if __name__ == "__main__":
    print(*(lines[0] for lines in interface()), sep="\n")
