"""Validating arguments under a tool's JSON Schema, with no reference fetched and none followed without bound."""

import math
import re
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from fractions import Fraction
from functools import cache
from itertools import count, islice
from typing import Any

import regex
from jsonschema import Draft7Validator, Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from tooluse1.core.text import field_path, quoted

_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_MAX_EXPANDED = 1_000_000
_MAX_FOR_ONE_VALUE = 10_000
_MAX_FOLLOWED = 100_000
_MAX_ERRORS = 20
_followed: ContextVar[Iterator[int]] = ContextVar("references followed")


class ArgumentSchema:
    """A tool's schema, checked. Raises ValueError with the rest of a sentence about it."""

    def __init__(self, schema: Mapping[str, Any]) -> None:
        draft = _draft(schema)
        root = specification_with(draft.META_SCHEMA["$schema"]).create_resource(schema)
        self.schema, self._resolver = schema, Registry().resolver_with_root(root)
        try:
            for in_place in (False, True):
                _Expansion(root._specification, in_place).check(root, self._resolver)
        except RecursionError:
            raise ValueError("has references that nest too deeply. Flatten them.") from None
        # With `$schema`, a reference to the root would switch back to the stock validator.
        own = {key: value for key, value in schema.items() if key != "$schema"}
        self._validator = _bounded(draft)(own, registry=Registry())

    def errors(self, arguments: Any) -> list[ValidationError]:
        """The first few ways in which these arguments are invalid."""
        _followed.set(count())
        try:
            return list(islice(self._validator.iter_errors(arguments), _MAX_ERRORS))
        except (RecursionError, OverflowError):
            return [ValidationError("the arguments are too large or too deeply nested to validate")]

    def fault(self, arguments: Mapping[str, Any]) -> str | None:
        """Why a runtime would refuse these arguments, if it would."""
        errors = self.errors(dict(arguments))
        return describe(best_match(errors)) if errors else None

    def resolved(self, part: Any) -> Mapping[str, Any]:
        """A part of the schema, with what its `$ref` points to merged in."""
        if not isinstance(part, Mapping):
            return {}
        try:
            target = self._resolver.lookup(part["$ref"]).contents if "$ref" in part else None
        except Unresolvable:  # It is relative to an inner `$id`.
            target = None
        return {**self.resolved(target), **part}


def describe(error: ValidationError) -> str:
    where = field_path(list(error.absolute_path))
    message = error.message if len(error.message) <= 200 else f"{error.message[:80]} ... {error.message[-115:]}"
    return f"{where}: {message}" if where else message


def _draft(schema: Mapping[str, Any]) -> Any:
    """The draft that a schema names. Of one that names none: 2020-12, or else 7, which many generators write."""
    unnamed: Any = None
    named = validators.validator_for(schema, default=unnamed) if isinstance(schema.get("$schema"), str) else None
    errors = []
    for draft in [named] if named else [Draft202012Validator, Draft7Validator]:
        if not (error := best_match(draft(draft.META_SCHEMA).iter_errors(schema))):
            return draft
        errors.append(error)
    raise ValueError(f"is not a valid JSON Schema: {describe(errors[0])}. Correct it.")


@cache
def _bounded(draft: Any) -> Any:
    def counted(follow: Any) -> Any:
        def keyword(*arguments: Any) -> Any:
            # A recursive schema with alternatives takes time exponential in the depth of the arguments.
            if next(_followed.get()) > _MAX_FOLLOWED:
                raise RecursionError
            return follow(*arguments)

        return keyword

    def pattern(validator: Any, expression: str, instance: Any, schema: Any) -> Iterator[ValidationError]:
        # `re` lacks \p{L} and (?<name>...), which schemas written in JavaScript use.
        if isinstance(instance, str) and not regex.search(expression, instance):
            yield ValidationError(f"{instance!r} does not match {expression!r}")

    def multiple_of(validator: Any, step: float, instance: Any, schema: Any) -> Iterator[ValidationError]:
        # As the decimals that were written: in binary, 19.99 is no multiple of 0.01.
        if validator.is_type(instance, "number") and (
            abs(instance) == math.inf or Fraction(str(instance)) % Fraction(str(step))
        ):
            yield ValidationError(f"{instance!r} is not a multiple of {step}")

    def type_or_null(validator: Any, types: Any, instance: Any, schema: Any) -> Iterator[ValidationError]:
        # OpenAPI 3.0 and Gemini write `nullable` for a second type.
        if instance is not None or schema.get("nullable") is not True:
            yield from draft.VALIDATORS["type"](validator, types, instance, schema)

    references = {name: counted(draft.VALIDATORS[name]) for name in _REFERENCES if name in draft.VALIDATORS}
    return validators.extend(draft, {**references, "pattern": pattern, "multipleOf": multiple_of, "type": type_or_null})


class _Expansion:
    """Counts a schema's parts with its references written out: all of them, or those that apply to one value."""

    def __init__(self, specification: Any, in_place: bool) -> None:
        self._specification, self._in_place = specification, in_place
        self._sizes: dict[int, tuple[int, bool] | None] = {}
        self._inner: list[tuple[Resource[Any], Any]] = []

    def check(self, root: Resource[Any], resolver: Any) -> None:
        self._inner.append((root, resolver))
        while self._inner:
            self._size(*self._inner.pop())

    def _size(self, part: Resource[Any], resolver: Any) -> tuple[int, bool]:
        """The number of parts, and whether any is recursive, as a tree's schema may well be."""
        schema = part.contents
        if not isinstance(schema, Mapping):
            return 1, False
        if id(schema) in self._sizes:
            known = self._sizes[id(schema)]
            if known is None and self._in_place:
                raise ValueError("has a reference that leads back to itself without end. Break the loop.")
            return (1, True) if known is None or known[1] else known
        self._sizes[id(schema)] = None
        _check_patterns(schema)
        sizes = [self._size(*self._target(schema[key], resolver)) for key in _REFERENCES if key in schema]
        same_value = _applied_in_place(schema)
        for inner in part.subresources():
            if not isinstance(inner.contents, Mapping):
                continue
            if self._in_place and id(inner.contents) not in same_value:
                self._inner.append((inner, resolver.in_subresource(inner)))
            else:
                sizes.append(self._size(inner, resolver.in_subresource(inner)))
        total = 1 + sum(size for size, _ in sizes), any(recursive for _, recursive in sizes)
        if total[0] > (limit := _MAX_FOR_ONE_VALUE if self._in_place else _MAX_EXPANDED):
            raise ValueError(f"has references that expand to more than {limit:,} parts. Use fewer.")
        self._sizes[id(schema)] = total
        return total

    def _target(self, reference: Any, resolver: Any) -> tuple[Resource[Any], Any]:
        try:
            found = resolver.lookup(reference)
        except (Unresolvable, ValueError, TypeError, AttributeError):
            found = None
        if found is None or not isinstance(found.contents, Mapping | bool):
            raise ValueError(
                f"refers to {quoted(reference)}, which is no schema inside it. No reference is ever fetched, so "
                "put that schema under $defs."
            )
        if not self._in_place and isinstance(found.contents, Mapping) and id(found.contents) not in self._sizes:
            _draft(found.contents)  # It may stand under a key that the check of the whole passed over.
        return self._specification.create_resource(found.contents), found.resolver


def _applied_in_place(schema: Mapping[str, Any]) -> set[int]:
    parts = [schema.get(key) for key in ("not", "if", "then", "else")]
    for key in ("allOf", "anyOf", "oneOf", "dependentSchemas", "dependencies"):
        group = schema.get(key)
        parts += group.values() if isinstance(group, Mapping) else group if isinstance(group, list) else ()
    return set(map(id, parts))


def _check_patterns(schema: Mapping[str, Any]) -> None:
    try:
        regex.compile(pattern := schema.get("pattern", ""))
        for pattern in schema.get("patternProperties", ()):
            re.compile(pattern)
    except (regex.error, re.error) as error:
        raise ValueError(f"has the pattern {quoted(pattern)}, which is not valid: {error}.") from None
