"""The package's surface, which a release must keep."""

import inspect
import pickle
from pathlib import Path

import pytest

import sarissa

CLASSES = [exported for name in sarissa.__all__ if isinstance(exported := getattr(sarissa, name), type)]
MEMBERS = {
    f"{owner.__name__}.{name}": member
    for owner in CLASSES
    for name, member in vars(owner).items()
    if not name.startswith("_") and (inspect.isfunction(member) or isinstance(member, property))
}
CALLS = {"connect": sarissa.connect, "Ray": sarissa.Ray, "Threads": sarissa.Threads, **MEMBERS}


def attributes(owner):
    return [name for name in vars(owner).get("__dataclass_fields__", ()) if not name.startswith("_")]


def surface():
    for owner in CLASSES:
        yield f"class {owner.__name__}({', '.join(base.__name__ for base in owner.__bases__)})"
        yield from (f"{owner.__name__}.{name}" for name in attributes(owner))
    for name, call in CALLS.items():
        if isinstance(call, property):
            yield name
        else:
            parameters = [p.replace(annotation=p.empty) for p in inspect.signature(call).parameters.values()]
            yield f"{name}{inspect.Signature([p for p in parameters if p.name != 'self'])}"


def test_the_api_is_the_one_on_record():
    """A line of api.txt may be added, or gain an optional keyword. Any other change breaks users."""
    assert sorted(surface()) == Path(__file__).with_name("api.txt").read_text().splitlines()


def test_everything_public_is_described():
    for name, public in {**CALLS, **{owner.__name__: owner for owner in CLASSES}}.items():
        # A dataclass that has no docstring is given its signature.
        assert public.__doc__ and not public.__doc__.startswith(f"{name}("), name
    for owner in CLASSES:
        assert [name for name in attributes(owner) if f" {name}: " not in owner.__doc__] == []


@pytest.mark.parametrize(
    "error", [sarissa.CommitUnknownError("Lost.", key="k"), sarissa.FunctionFailedError("Failed.", fragment_id=7)]
)
def test_an_error_keeps_its_details_between_processes_and_names_no_private_module(error):
    pickled = pickle.dumps(error)
    copy = pickle.loads(pickled)

    assert (type(copy), copy.args, vars(copy)) == (type(error), error.args, vars(error))
    assert b"_errors" not in pickled
