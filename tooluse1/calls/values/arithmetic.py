"""Evaluate arithmetic as people write it. Nothing is executed, and nothing large is ever computed.

Python's own parser is no use here: it reads `^` as exclusive or and `1,250` as a tuple, and knows no `15%` or `5²`.
"""

import math
import operator
import re
from collections.abc import Callable

from tooluse1.calls.values import numbers
from tooluse1.calls.values.free_text import fold

Number = int | float
Token = str | Number

_MAX_BITS = 4096
_MAX_NESTING = 50
_MAX_FACTORIAL = 500
_MAX_ROUNDING_DIGITS = 300
_NOISE = 1e-14


def _add(left: Number, right: Number) -> Number:
    total = left + right
    # No relative tolerance can match rounding noise, as in 0.1 + 0.2 - 0.3, with zero.
    return 0.0 if isinstance(total, float) and abs(total) < _NOISE * abs(left) else total


def _divide(left: Number, right: Number) -> Number:
    return left // right if isinstance(left, int) and isinstance(right, int) and left % right == 0 else left / right


def _power(base: Number, exponent: Number) -> Number:
    if not (isinstance(base, int) and isinstance(exponent, int) and exponent >= 0):
        return math.pow(base, exponent)
    if (base.bit_length() - 1) * exponent > _MAX_BITS:
        raise OverflowError
    return base**exponent


def _factorial(value: Number) -> int:
    if value != int(value) or value > _MAX_FACTORIAL:
        raise ValueError
    return math.factorial(int(value))


def _round(value: Number, digits: int = 0) -> Number:
    if abs(digits) > _MAX_ROUNDING_DIGITS:
        raise ValueError
    return round(value, digits)


def _trigonometric(function: Callable[[float], float]) -> Callable[[float], float]:
    return lambda angle: 0.0 if abs(value := function(angle)) < _NOISE < abs(angle) else value


_CONSTANTS = {"pi": math.pi, "e": math.e, "tau": math.tau}
_UNARY: dict[str, Callable[..., Number]] = {
    **{name: getattr(math, name) for name in ("sqrt", "cbrt", "exp", "log2", "log10", "floor", "ceil", "fabs")},
    **{name: getattr(math, name) for name in ("asin", "acos", "atan", "radians", "degrees")},
    **{name: _trigonometric(getattr(math, name)) for name in ("sin", "cos", "tan")},
    **{"abs": abs, "ln": math.log, "lg": math.log10, "factorial": _factorial},
}
_VARIADIC: dict[str, Callable[..., Number]] = {
    **{name: getattr(math, name) for name in ("log", "gcd", "lcm", "hypot")},
    **{"pow": _power, "mod": operator.mod, "round": _round, "min": min, "max": max},
}
_FUNCTIONS = _UNARY | _VARIADIC
_PRODUCTS: dict[Token, Callable[[Number, Number], Number]] = {
    "*": operator.mul,
    "/": _divide,
    "//": operator.floordiv,
    "mod": operator.mod,
}
_POSTFIX: dict[Token, Callable[[Number], Number]] = {
    "%": lambda value: _divide(value, 100),
    "!": _factorial,
    "°": math.radians,
}

_SPELLINGS = {
    **dict.fromkeys(("×", "·", "⋅", "∙", "∗", "x", "х", "of", "от"), "*"),
    **dict.fromkeys("÷∕⁄:", "/"),
    **dict.fromkeys(numbers.MINUS_SIGNS, "-"),
    **{"^": "**", "π": "pi"},
}
_RAISED = re.compile("⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_LOWER = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_FRACTION = re.compile("([0-9]*)([¼-¾⅐-⅞])")
# `%` between two operands is modulo; anywhere else it is per cent.
_MODULO = re.compile(r"%(?= ?(?:[0-9.(√π]|(?!of|x|mod)[a-z]))|(?<= )%(?= ?-[0-9(])")
_SYMBOL = re.compile(r"(?:math\.)?(log10|log2|[a-zа-я]+|\*\*|//|.)")


def evaluate(value: object) -> Number | None:
    """The value of an expression, as an int while it is exact. None unless it is plain arithmetic of modest size."""
    if not isinstance(value, str):
        finite = numbers.number(value)
        return value if finite is not None and isinstance(value, int) else finite
    if len(value) > numbers.MAX_LENGTH:
        return None
    try:
        return _Parser(_tokenise(value)).whole()
    except (ArithmeticError, ValueError, TypeError):
        return None


def _tokenise(text: str) -> list[Token]:
    if not text.isascii():
        text = _RAISED.sub(lambda raised: f"**({raised[0].translate(_LOWER)})", text)
        text = _FRACTION.sub(lambda mixed: f"({mixed[1] or 0}+{mixed[2]})", text)
    text = _MODULO.sub(" mod ", fold(text))
    tokens: list[Token] = []
    commas_separate = [False]  # One entry per open parenthesis: in max(1,250) the comma is not part of a number.
    position = 0
    while symbol := _SYMBOL.match(text, position):
        pattern = numbers.NUMBER_WITHOUT_COMMAS if commas_separate[-1] else numbers.NUMBER
        if literal := pattern.match(text, position):
            tokens.append(numbers.value_of(literal))
            position = literal.end()
            continue
        position = symbol.end()
        if symbol[1] == "(":
            commas_separate.append(bool(tokens) and tokens[-1] in _VARIADIC)
        elif symbol[1] == ")" and len(commas_separate) > 1:
            commas_separate.pop()
        if symbol[1] != " ":
            tokens.append(_SPELLINGS.get(symbol[1], symbol[1]))
    return tokens


def _checked(value: Number) -> Number:
    if value.bit_length() > _MAX_BITS if isinstance(value, int) else not math.isfinite(value):
        raise OverflowError
    return value


class _Parser:
    """Recursive descent with Python's precedence, computing as it goes. Bad syntax is a ValueError."""

    def __init__(self, tokens: list[Token]) -> None:
        self._rest: list[Token] = ["", *reversed(tokens)]
        self._nesting = 0

    def whole(self) -> Number:
        value = self._sum()
        self._expect("")
        return value

    def _take(self, token: str) -> bool:
        taken = self._rest[-1] == token
        if taken:
            self._rest.pop()
        return taken

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise ValueError

    def _sum(self) -> Number:
        value = self._product()
        while self._rest[-1] in ("+", "-"):
            sign = 1 if self._rest.pop() == "+" else -1
            value = _checked(_add(value, sign * self._product()))
        return value

    def _product(self) -> Number:
        value = self._signed()
        while True:
            token = self._rest[-1]
            if token in _PRODUCTS:
                value = _checked(_PRODUCTS[self._rest.pop()](value, self._signed()))
            elif token in ("(", "pi", "√"):  # 2(3 + 4)
                value = _checked(value * self._signed())
            else:
                return value

    def _signed(self) -> Number:
        self._nesting += 1
        if self._nesting > _MAX_NESTING:
            raise ValueError
        if self._take("-"):
            value = -self._signed()
        elif self._take("+"):
            value = self._signed()
        elif self._take("√"):
            value = math.sqrt(self._signed())
        else:
            value = _checked(self._atom())
            if self._rest[-1] in _POSTFIX:
                value = _checked(_POSTFIX[self._rest.pop()](value))
            if self._take("**"):
                value = _checked(_power(value, self._signed()))
        self._nesting -= 1
        return value

    def _atom(self) -> Number:
        token = self._rest.pop()
        if not isinstance(token, str):
            return token
        if token in _CONSTANTS:
            return _CONSTANTS[token]
        if token == "(":
            value = self._sum()
        elif token in _FUNCTIONS:
            self._expect("(")
            arguments = [self._sum()]
            while self._take(","):
                arguments.append(self._sum())
            value = _FUNCTIONS[token](*arguments)
        else:
            raise ValueError
        self._expect(")")
        return value
