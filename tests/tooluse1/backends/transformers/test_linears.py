import pytest
import torch

from tests.support.tiny import make_model
from tooluse1.backends.transformers.engine.limits import size_limits
from tooluse1.backends.transformers.engine.linears import PackedLinears, copyable_bytes


def replaced(model):
    return sum(4 * module.weight.numel() for module in model.modules() if "forward" in vars(module))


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


def test_the_copy_comes_out_of_the_memory_budget():
    def limits(copyable):
        return size_limits(torch.device("cpu"), 1 << 30, 1 << 16, 1000, None, copyable)

    assert limits(1 << 40).copy_bytes == 1 << 29
    assert limits(1 << 40).max_slots == limits(0).max_slots // 2
