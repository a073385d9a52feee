"""Which architectures the `transformers` backend loads. Vetting and loading both ask here, so that they agree."""

import ast
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tooluse1.core.errors import InputError
from tooluse1.core.text import quoted

# In order of preference. Many chat models that also take images are listed only in the second.
_TABLES = {
    "AutoModelForCausalLM": "MODEL_FOR_CAUSAL_LM_MAPPING_NAMES",
    "AutoModelForImageTextToText": "MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES",
}
# Listed there too, but they need an image or another model, or do not write one token after another.
_NO_TEXT_SIDE = frozenset(
    {"blip", "blip-2", "diffusion_gemma", "evolla", "idefics", "instructblip", "instructblipvideo", "kosmos-2"}
    | {"kosmos-2.5", "pi0", "pi05", "shieldgemma2"}
    | {"gemma4_assistant", "gemma4_unified_assistant"}
    | {"florence2", "pix2struct", "pp_formulanet", "t5gemma2", "udop", "vision-encoder-decoder"}
)
_TIMM_TOWERS = ("fast_vlm", "gemma3n", "perception_lm")
SERVE_IT = "Serve it yourself and use `--backend openai`."


def auto_class(name: str, config: Mapping[str, Any]) -> str:
    """The name of the transformers class that loads the model `name` with this config.json, or an `InputError`.

    An `auto_map` is no obstacle where transformers has the architecture itself: its own code is used.
    """
    kind = config.get("model_type")
    found = next((auto for auto, kinds in model_types().items() if isinstance(kind, str) and kind in kinds), None)
    if found is None and config.get("auto_map"):
        raise InputError("remote_code", f"{name} needs code from its own repo, which is never run. {SERVE_IT}")
    if setting(config, "is_encoder_decoder") is True:
        raise InputError("unsupported_model", f"{name} is an encoder-decoder, not a causal language model. {SERVE_IT}")
    if not isinstance(kind, str):
        raise InputError(
            "unsupported_model", f"The config.json of {name} has no model_type. Save it again with save_pretrained."
        )
    if found is None or kind in _NO_TEXT_SIDE:
        raise InputError(
            "unsupported_model",
            f"{name} ({quoted(kind, 40)}) is not a causal language model that the installed transformers has. "
            f"{SERVE_IT}",
        )
    if kind in _TIMM_TOWERS and find_spec("timm") is None:
        raise InputError(
            "unsupported_model",
            f"{name} needs the timm package, which is not installed. Run it where `pip install timm` has added it.",
        )
    return found


def setting(config: Mapping[str, Any], key: str) -> Any:
    """A value of config.json. A model that also takes images keeps some in its `text_config`."""
    text = config.get("text_config")
    return config.get(key) or (text.get(key) if isinstance(text, dict) else None)


def stored_dtype(config: Mapping[str, Any]) -> str | None:
    """The dtype in which the checkpoint says that it was saved."""
    dtype = setting(config, "dtype") or setting(config, "torch_dtype")
    return dtype if isinstance(dtype, str) else None


@cache
def model_types() -> dict[str, frozenset[str]]:
    """The model types of each auto class. They are read from the source, since importing it would import torch."""
    spec = find_spec("transformers")
    if spec is None or spec.origin is None:
        raise InputError(
            "not_installed", "This needs transformers. Install the full package: `pip install .` in a clone."
        )
    source = Path(spec.origin).parent / "models" / "auto" / "modeling_auto.py"
    assignments = (node for node in ast.parse(source.read_bytes()).body if isinstance(node, ast.Assign))
    tables = {ast.unparse(node.targets[0]): node.value for node in assignments}

    def keys(table: ast.expr) -> frozenset[str]:
        firsts = (node.elts[0] for node in ast.walk(table) if isinstance(node, ast.Tuple) and node.elts)
        return frozenset(str(first.value) for first in firsts if isinstance(first, ast.Constant))

    return {auto: keys(tables[table]) for auto, table in _TABLES.items()}
