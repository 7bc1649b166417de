"""What the package's public names show of themselves."""

import inspect
import pickle

import pytest

import sarissa

CLASSES = [exported for name in sarissa.__all__ if isinstance(exported := getattr(sarissa, name), type)]
MEMBERS = {
    f"{owner.__name__}.{name}": member
    for owner in CLASSES
    for name, member in inspect.getmembers(owner)
    if not name.startswith("_") and (inspect.isfunction(member) or isinstance(member, property))
}
CALLS = {"connect": sarissa.connect, "Ray": sarissa.Ray, "Threads": sarissa.Threads, **MEMBERS}


def attributes(owner):
    return [name for name in vars(owner).get("__dataclass_fields__", ()) if not name.startswith("_")]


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
