"""Settings that people give as command-line flags or as keywords, validated with errors that name the flag."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tooluse1.core.errors import InputError

Count = Annotated[int | None, Field(ge=1, le=10**9, description="from 1 to 1000000000")]
Amount = Annotated[float | None, Field(gt=0, le=1e6, description="above 0 and at most 1000000")]


def bad_flag(name: str, problem: str) -> InputError:
    return InputError("bad_flag", f"--{name.replace('_', '-')} {problem}")


class Options(BaseModel):
    """A frozen record of settings. A field's `description` completes the sentence "--name must be"."""

    model_config = ConfigDict(extra="forbid", frozen=True, arbitrary_types_allowed=True, protected_namespaces=())

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Validate `given`, in which None stands for the default."""
        for name, value in given.items():
            if isinstance(value, str) and not value.strip():
                raise bad_flag(name, "is empty. Give it a value.")
        try:
            return cls.model_validate({name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
        name = str(problem["loc"][0])
        if name not in cls.model_fields:
            raise unknown_flag(name, list(cls.model_fields))
        if expected := cls.model_fields[name].description:
            raise bad_flag(name, f"must be {expected}.")
        raise bad_flag(name, f"is not valid: {problem['msg']}.")


def unknown_flag(name: str, known: list[str]) -> InputError:
    hint = next((f"Did you mean {close}?" for close in get_close_matches(name, known, 1)), "Leave it out.")
    return InputError("bad_flag", f"There is no setting {name!r}. {hint}")
