"""Made-up arguments that fit a schema and an expectation, for `selftest` and for a starter suite."""

import math
from collections.abc import Mapping
from typing import Any

from tooluse1.suites.cases import values
from tooluse1.suites.cases.schemas import ArgumentSchema

_FORMATS = {
    "date": "2027-03-15",
    "date-time": "2027-03-15T09:30:00Z",
    "time": "09:30:00",
    "email": "ada@example.com",
    "uri": "https://example.com/page",
    "uuid": "123e4567-e89b-12d3-a456-426614174000",
}
_MAX_VALUES = 200


class Examples:
    """Makes one call's arguments. They may still be invalid, as under a `pattern`, so validate them."""

    def __init__(self, schema: ArgumentSchema) -> None:
        self._schema, self._left = schema, _MAX_VALUES

    def arguments(self, expected: Mapping[str, Any]) -> dict[str, Any]:
        """The expected arguments and the required ones."""
        return self._object(self._plain(self._schema.schema), expected)

    def _plain(self, part: Any) -> Mapping[str, Any]:
        """A schema with its reference followed and the first of its alternatives taken."""
        schema = self._schema.resolved(part)
        options = [self._schema.resolved(one) for key in ("allOf", "anyOf", "oneOf") for one in schema.get(key, ())]
        return {**next((self._plain(one) for one in options if one.get("type") != "null"), {}), **schema}

    def _object(self, schema: Mapping[str, Any], expected: Mapping[str, Any]) -> dict[str, Any]:
        required = schema["required"] if isinstance(schema.get("required"), list) else []
        wanted = {name: {"$any": True} for name in required} | dict(expected)
        found = {name: self._value(schema.get("properties", {}).get(name), wanted[name], name) for name in wanted}
        return {name: value for name, value in found.items() if value is not values.ABSENT}

    def _value(self, part: Any, expected: Any, name: str) -> Any:
        schema, matcher = self._plain(part), values.operator(expected)
        if matcher is None:
            if isinstance(expected, list):
                return [self._value(schema.get("items"), item, name) for item in expected]
            return self._object({**schema, "required": []}, expected) if isinstance(expected, dict) else expected
        operand = expected[matcher]
        if matcher == "$one_of":
            return self._value(part, operand[0], name)
        if matcher == "$contains":
            parts = operand if isinstance(operand, list) else [operand]
            if schema.get("type") == "array":
                return self._value(part, parts, name)
            return self._object(schema, operand) if isinstance(operand, dict) else " ".join(map(str, parts))
        if matcher == "$any":
            return self._any(schema, name)
        return values.ABSENT if matcher == "$absent" else expected.get("value", operand)

    def _any(self, schema: Mapping[str, Any], name: str) -> Any:
        self._left -= 1
        if self._left < _MAX_VALUES - 60 and (self._left < 0 or "$ref" in schema):
            return None  # A schema may require itself.
        for key in ("enum", "examples"):
            if isinstance(schema.get(key), list) and schema[key]:
                return schema[key][0]
        if "const" in schema or schema.get("default") is not None:
            return schema.get("const", schema.get("default"))
        kind = schema.get("type", "object" if "properties" in schema else "string")
        kind = next((one for one in kind if one != "null"), "null") if isinstance(kind, list) else kind
        if kind == "object":
            return self._object(schema, {})
        if kind == "array":
            return [self._any(self._plain(schema.get("items")), name)] * min(int(schema.get("minItems") or 1), 3)
        if kind in ("integer", "number"):
            low = max(schema.get("minimum", -math.inf), schema.get("exclusiveMinimum", -math.inf) + 1)
            high = min(schema.get("maximum", math.inf), schema.get("exclusiveMaximum", math.inf) - 1)
            return min(max(12, low), high)
        if kind == "string":
            return _FORMATS.get(schema.get("format", ""), f"sample-{name}"[: int(schema.get("maxLength", 60))])
        return True if kind == "boolean" else None
