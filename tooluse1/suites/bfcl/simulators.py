"""The program that `sandbox` starts: it holds upstream's simulators, and calls their public methods by name.

It imports nothing of ours. Requests arrive pickled on stdin, and each is answered by a line of JSON on stdout.
"""

import copy
import datetime
import decimal
import faulthandler
import inspect
import json
import math
import pickle
import signal
import sys
import types
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

# These limits count work and not time, so that a call which passes one fails on every machine.
MAX_FUNCTION_CALLS = 50_000
"""Of Python functions, in one episode."""
MAX_RESULT_CHARACTERS = 2_000_000
"""In one episode."""
MAX_DIGITS = 1_000
"""Of the precision that a model may ask for."""
MAX_POWER_DIGITS = 10_000

# These two are for what the limits above might miss.
MAX_SECONDS = 60
MAX_MEMORY = 2**29

FORBIDDEN = ("kill", "exit", "quit", "remove", "unlink", "popen", "Popen", "run")
"""Upstream answers these names with a message of their own."""

Invocation = tuple[str, tuple[Any, ...], dict[str, Any]]


class TooCostly(BaseException):
    """Not an `Exception`, which the simulators would catch."""


class FixedDate(datetime.datetime):
    """The travel simulator works out a traveller's age from today's date."""

    @classmethod
    def today(cls) -> "FixedDate":
        return cls(2026, 3, 23)


class Simulator:
    """One of upstream's classes, with a pristine copy of all that its instances would otherwise share."""

    def __init__(self, name: str, module: types.ModuleType) -> None:
        self.factory, self.globals = getattr(module, name), vars(module)
        if self.globals.get("datetime") is datetime.datetime:
            self.globals["datetime"] = FixedDate
        mutable = {
            key: value for key, value in self.globals.items() if key.isupper() and isinstance(value, dict | list)
        }
        self.pristine = pickle.dumps(mutable)
        self.methods = {key: one for key, one in inspect.getmembers(self.factory, inspect.isfunction) if key[0] != "_"}
        self.defaults = {key: copy.deepcopy(method.__defaults__) for key, method in self.methods.items()}


class World:
    """The simulators of one case, as either the model or the gold calls act on them."""

    def __init__(self, simulators: dict[str, Simulator], config: dict[str, Any], long_context: bool) -> None:
        self.instances: dict[str, Any] = {}
        self._owners: dict[str, tuple[Simulator, Any, dict[str, Any]]] = {}
        for name, simulator in simulators.items():
            own = pickle.loads(simulator.pristine)
            simulator.globals.update(own)
            instance = self.instances[name] = simulator.factory()
            if hasattr(instance, "_load_scenario"):
                instance._load_scenario(pickle.loads(pickle.dumps(config.get(name, {}))), long_context=long_context)
            self._owners |= dict.fromkeys(simulator.methods, (simulator, instance, own))

    def call(self, name: str, positional: tuple[Any, ...], named: dict[str, Any]) -> str:
        """What the model reads, in upstream's words."""
        try:
            if name not in self._owners:
                if (last := name.split(".")[:2][-1]) in FORBIDDEN:
                    raise NameError(f"Function call {last} is not allowed.")
                raise NameError(f"name {name.partition('.')[0]!r} is not defined")
            simulator, instance, own = self._owners[name]
            simulator.globals.update(own)
            method = simulator.methods[name]
            if method.__defaults__:  # Some are lists that end up in the state.
                method.__defaults__ = tuple(map(copy.copy, simulator.defaults[name] or ()))
            if "mpmath" in simulator.globals:
                _check_arithmetic(name, named)
                simulator.globals["mpmath"].mp.dps = 15
                decimal.setcontext(decimal.Context())
            result = method(instance, *positional, **named)
            if type(result) is dict:
                with suppress(TypeError, ValueError):
                    return json.dumps(result)
            return str(result)
        except MemoryError:
            raise
        except RecursionError:  # Its own message depends on where the stack ran out.
            return "Error during execution: maximum recursion depth exceeded"
        except Exception as error:
            return f"Error during execution: {error}"


def _check_arithmetic(name: str, named: dict[str, Any]) -> None:
    base, exponent = named.get("base"), named.get("exponent")
    bits = (base.bit_length() - 1) * exponent if isinstance(base, int) and isinstance(exponent, int) else 0
    if name == "power" and bits * math.log10(2) > MAX_POWER_DIGITS:
        raise TooCostly(f"a power of more than {MAX_POWER_DIGITS:,} digits")
    for key in ("precision", "decimal_places"):
        with suppress(TypeError, ValueError, OverflowError):
            if abs(int(named.get(key, 0))) > MAX_DIGITS:
                raise TooCostly(f"more than {MAX_DIGITS:,} digits of precision")
    # mpmath reads a string as a number, at a cost that grows with its exponent.
    if name == "logarithm" and any(isinstance(value, str) and len(value) > 100 for value in named.values()):
        raise TooCostly("the logarithm of a text of more than 100 characters")


class Episode:
    def __init__(self, simulators: dict[str, Simulator], config: dict[str, Any], long_context: bool) -> None:
        self._model, self._gold = (World(simulators, config, long_context) for _ in range(2))
        self._results: Counter[str] = Counter()
        self._calls_left, self._characters_left = MAX_FUNCTION_CALLS, MAX_RESULT_CHARACTERS

    def act(self, calls: list[Invocation]) -> list[str]:
        """Make the model's calls."""
        results = []
        for call in calls:
            with self._counted():
                results.append(self._model.call(*call))
            self._characters_left -= len(results[-1])
            if self._characters_left < 0:
                raise MemoryError
        self._results.update(results)
        return results

    def check(self, calls: list[Invocation]) -> dict[str, Any]:
        """Make a turn's gold calls. Returns how the model's state differs, or else the results that it never got."""
        expected = [self._gold.call(*call) for call in calls]
        with self._counted():
            for name, gold in self._gold.instances.items():
                found = vars(self._model.instances[name])
                differences = [
                    difference
                    for key, value in vars(gold).items()
                    if not key.startswith("_")
                    for difference in _differences(f"{name}.{key}", found[key], value)
                ]
                if differences:
                    return {"state": differences[:20]}
        missing, unused = [], self._results.copy()
        for index, result in enumerate(expected):
            unused[result] -= 1
            if unused[result] < 0:
                missing.append([index, _clipped(result)])
        return {"missing": missing} if missing else {}

    @contextmanager
    def _counted(self) -> Iterator[None]:
        """Copying directories into each other makes a tree that takes exponential time to walk."""

        def count(*_: Any) -> None:
            self._calls_left -= 1
            if self._calls_left < 0:
                raise TooCostly(f"more than {MAX_FUNCTION_CALLS:,} steps of a simulator")

        sys.settrace(count)
        try:
            yield
        finally:
            sys.settrace(None)


_ABSENT = object()


def _differences(path: str, found: Any, expected: Any) -> Iterator[list[str]]:
    """The innermost places where two values differ, each as its path and the two values there."""
    if found == expected:
        return
    if type(found) is type(expected) and hasattr(found, "name") and found.name == expected.name:  # A file or folder.
        found, expected = (getattr(one, "contents", getattr(one, "content", None)) for one in (found, expected))
    if isinstance(found, list) and isinstance(expected, list):
        found, expected = dict(enumerate(found)), dict(enumerate(expected))
    if isinstance(found, dict) and isinstance(expected, dict):
        for key in expected | found:
            yield from _differences(f"{path}[{key!r}]", found.get(key, _ABSENT), expected.get(key, _ABSENT))
    else:
        yield [_clipped(path), *("nothing" if one is _ABSENT else _clipped(repr(one)) for one in (found, expected))]


def _clipped(text: str) -> str:
    return text if len(text) <= 300 else f"{text[:200]}…{text[-99:]}"


def _limit_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C ends.
    if sys.platform != "win32":
        import resource

        for limit, value in ((resource.RLIMIT_AS, MAX_MEMORY), (resource.RLIMIT_FSIZE, 0), (resource.RLIMIT_CORE, 0)):
            with suppress(ValueError, OSError):  # macOS takes no limit on memory.
                resource.setrlimit(limit, (value, value))


def _load(sources: dict[str, bytes], modules: dict[str, str]) -> dict[str, Simulator]:
    for name, source in sources.items():
        module = sys.modules[name] = types.ModuleType(name)
        sys.modules.setdefault(top := name.partition(".")[0], types.ModuleType(top))
        exec(compile(source, name, "exec"), vars(module))
    return {name: Simulator(name, sys.modules[module]) for name, module in modules.items()}


def _answer(work: Callable[[list[Invocation]], Any], calls: list[Invocation]) -> dict[str, Any]:
    try:
        return {"value": work(calls)}
    except TooCostly as error:
        return {"too_costly": str(error)}
    except (MemoryError, RecursionError):
        return {"too_costly": "larger results or deeper nesting than an episode may have"}


def main() -> None:
    _limit_process()
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    library, sources, modules = pickle.load(requests)
    sys.path.append(library)
    simulators = _load(sources, modules)
    episodes: dict[int, Episode] = {}
    while True:
        try:
            ended, key, setup, action, calls = pickle.load(requests)
        except EOFError:
            return
        faulthandler.dump_traceback_later(MAX_SECONDS, exit=True)
        for other in ended:
            episodes.pop(other, None)
        if setup:
            classes, config, long_context = setup
            episodes[key] = Episode({name: simulators[name] for name in classes}, config, long_context)
        replies.write(json.dumps(_answer(getattr(episodes[key], action), calls)).encode() + b"\n")
        faulthandler.cancel_dump_traceback_later()
        replies.flush()


if __name__ == "__main__":
    main()
