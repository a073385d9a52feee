"""How a checkpoint is quantised, read from its config.json, and whether that can be run here."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from tooluse1.backends.architectures import SERVE_IT, setting
from tooluse1.core.errors import InputError

# The methods that run on every device with no kernel from the Hub, and the package that each needs.
_PACKAGES = {"fp8": None, "mxfp4": None, "compressed-tensors": "compressed_tensors", "bitsandbytes": "bitsandbytes"}


@dataclass(frozen=True, slots=True)
class Quantization:
    method: str
    """As transformers names it."""
    label: str
    """The value of `settings.quantization`, such as "fp8", "bnb-nf4" or "awq-4bit"."""
    bits: int
    """Of the narrowest weights."""

    @property
    def expanded(self) -> bool:
        """Whether the weights are turned into plain floats as they load. Their rounding stays."""
        return self.method in _PACKAGES and self.method != "bitsandbytes"

    def require_portable(self, name: str) -> None:
        """Raise `InputError` unless this installation runs the method on any device."""
        if self.method not in _PACKAGES:
            raise self.refusal(name)
        if (package := _PACKAGES[self.method]) and find_spec(package) is None:
            raise self.refusal(name)

    def refusal(self, name: str) -> InputError:
        if _PACKAGES.get(self.method):
            why = f"and the {self.method} package is not installed. `pip install {self.method}` adds it to a harness."
        else:
            why = f"which needs kernels that are not installed here. {SERVE_IT}"
        return InputError("unsupported_quantization", f"{name} is quantised ({self.label}), {why}")


def quantization_of(config: Mapping[str, Any]) -> Quantization | None:
    """None for plain weights. The file is a stranger's, so any field may hold anything."""
    # MLX writes `quantization`, with no method.
    found = setting(config, "quantization_config") or config.get("quantization")
    if not isinstance(found, dict):
        return None
    method = _word(found.get("quant_method"))
    if found.get("load_in_4bit") or found.get("_load_in_4bit"):
        return Quantization("bitsandbytes", f"bnb-{_word(found.get('bnb_4bit_quant_type') or 'fp4')}", 4)
    if found.get("load_in_8bit") or method == "bitsandbytes":
        return Quantization("bitsandbytes", "bnb-int8", 8)
    if method in ("fp8", "mxfp4"):
        return Quantization(method, method, int(method[-1]))
    groups = found.get("config_groups")
    listed = groups.values() if isinstance(groups, dict) else ()
    schemes = [group.get("weights") for group in listed if isinstance(group, dict)]
    widths = [(scheme.get("num_bits"), scheme.get("type")) for scheme in schemes if isinstance(scheme, dict)]
    known: list[tuple[Any, str]] = [
        (bits, _word(kind)) for bits, kind in widths or [(found.get("bits"), "int")] if bits in range(1, 17)
    ]
    if not known:
        return Quantization(method, method, 8)
    bits, kind = min(known)
    width = f"{'fp' if kind == 'float' else 'int'}{int(bits)}" if widths else f"{int(bits)}bit"
    return Quantization(method, f"{method}-{width}", int(bits))


def _word(value: object) -> str:
    text = str(getattr(value, "value", value) or "").lower()
    return text if re.fullmatch(r"[a-z0-9_.-]{1,24}", text) else "unknown"
