import pytest
import torch

from tests.support.tiny import make_model
from tooluse1.backends.transformers.engine import linears
from tooluse1.backends.transformers.engine.limits import size_limits
from tooluse1.backends.transformers.engine.linears import PackedLinears, copyable_bytes


def replaced(model):
    copies = [vars(module)["forward"].args[0] for module in model.modules() if "forward" in vars(module)]
    return sum(copy.numel() * copy.dtype.itemsize for copy in copies)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@torch.inference_mode()
def test_the_copy_gives_the_same_logits_and_leaves_the_model_as_it_was(dtype):
    model = make_model("qwen2").to(dtype)
    if not (size := copyable_bytes(model)):
        pytest.skip("this processor uses the stock product")
    model.model.layers[0].self_attn.q_proj.bias.normal_()
    ids = torch.arange(40)[None]
    stock = model(ids).logits.float()
    for budget in (size, size // 2):
        with PackedLinears(model, budget).installed():
            assert budget * 0.8 < replaced(model) <= budget
            error = (model(ids).logits.float() - stock).norm() / stock.norm()
        assert error < max(1e-5, 2 * torch.finfo(dtype).eps)
        assert not replaced(model)


@torch.inference_mode()
def test_a_bfloat16_copy_is_used_or_left_out_as_the_processor_allows(monkeypatch):
    monkeypatch.setattr(linears, "multiplies_bfloat16", lambda: True)
    model, ids = make_model().bfloat16(), torch.arange(40)[None]
    stock = model(ids).logits.float()
    whole = copyable_bytes(model)
    with PackedLinears(model, 1 << 30).installed():
        assert replaced(model) in (0, whole)
        assert (model(ids).logits.float() - stock).norm() / stock.norm() < 0.03


def test_the_copy_comes_out_of_the_memory_budget():
    def limits(copyable):
        return size_limits(torch.device("cpu"), 1 << 30, 1 << 16, 1000, None, copyable)

    assert limits(1 << 40).copy_bytes == 1 << 29
    assert limits(1 << 40).max_slots == limits(0).max_slots // 2
