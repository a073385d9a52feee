import pytest
import torch

from tests.support.tiny import make_model
from tooluse1.backends.transformers.engine import linears
from tooluse1.backends.transformers.engine.limits import size_limits
from tooluse1.backends.transformers.engine.linears import PackedLinears, copyable_bytes


def replaced(model):
    return [module for module in model.modules() if "forward" in vars(module)]


@pytest.mark.parametrize("stored", [torch.float32, torch.bfloat16, torch.float16])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@torch.inference_mode()
def test_the_copy_gives_the_same_logits_and_leaves_the_model_as_it_was(stored, dtype):
    model = make_model("qwen2", intermediate_size=400).to(stored).to(dtype)
    if not copyable_bytes(model):
        pytest.skip("this processor uses the stock product")
    model.model.layers[0].self_attn.q_proj.bias.normal_()
    ids = torch.arange(40)[None]
    stock = model(ids).logits.float()
    with PackedLinears(model, copyable_bytes(model)).installed():
        assert len(replaced(model)) == sum(isinstance(module, torch.nn.Linear) for module in model.modules())
        error = (model(ids).logits.float() - stock).norm() / stock.norm()
    assert error < max(1e-5, 2 * torch.finfo(dtype).eps)
    assert not replaced(model)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@torch.inference_mode()
def test_a_copy_of_some_layers_fills_its_budget_and_gives_the_same_logits(dtype):
    model = make_model("qwen2").to(dtype)  # too narrow for 16 bits, so each layer takes its `copyable_bytes`
    if not (size := copyable_bytes(model)):
        pytest.skip("this processor uses the stock product")
    model.model.layers[0].self_attn.q_proj.bias.normal_()
    ids = torch.arange(40)[None]
    stock = model(ids).logits.float()
    sizes = {module: copyable_bytes(module) for module in model.modules()}
    for budget in (size, size // 2):
        with PackedLinears(model, budget).installed():
            assert budget * 0.8 < sum(sizes[module] for module in replaced(model)) <= budget
            error = (model(ids).logits.float() - stock).norm() / stock.norm()
        assert error < max(1e-5, 2 * torch.finfo(dtype).eps)
        assert not replaced(model)


@pytest.mark.parametrize(
    ("stored", "scale", "copied"),
    [
        (torch.bfloat16, 1, 4),
        (torch.float16, 1, 4),
        (torch.float32, 1, 2),
        (torch.bfloat16, 2.0**-16, 2),  # float16 underflows
        (torch.bfloat16, 2.0**-100, 2),
        (torch.bfloat16, 2.0**24, 2),  # and overflows
        (torch.bfloat16, 2.0**80, 2),
    ],
)
@torch.inference_mode()
def test_weights_are_kept_in_16_bits_only_where_that_loses_nothing(stored, scale, copied):
    torch.manual_seed(0)
    layers = torch.nn.ModuleList(torch.nn.Linear(512, 64, bias=False) for _ in range(4)).to(stored).float()
    if not copyable_bytes(layers) or not linears._has_fbgemm():
        pytest.skip("this processor uses the stock product")
    for layer in layers:
        layer.weight *= scale
    rows = torch.randn(5, 512)
    exact = rows.double() @ layers[0].weight.double().T
    with PackedLinears(layers, copyable_bytes(layers) // 2).installed():
        assert len(replaced(layers)) == copied
        assert (layers[0](rows) - exact).norm() / exact.norm() < 2e-6
        torch.testing.assert_close(layers[0](rows[0]), layers[0](rows[:1])[0])


@pytest.mark.parametrize("outlier", [65504.004, 1e20, torch.inf, torch.nan])
@torch.inference_mode()
def test_a_weight_beyond_float16_is_left_as_it_is(outlier):
    """FBGEMM would clamp it in the user's own model."""
    layer = torch.nn.Linear(512, 64).half().float()
    layer.weight[3, 5] = outlier
    before = layer.weight.clone()
    PackedLinears(layer, 1 << 30)
    torch.testing.assert_close(layer.weight, before, rtol=0, atol=0, equal_nan=True)


@torch.inference_mode()
def test_without_fbgemm_the_copy_is_whole(monkeypatch):
    monkeypatch.setattr(linears, "_has_fbgemm", lambda: False)
    layers = torch.nn.ModuleList(torch.nn.Linear(512, 64) for _ in range(4)).half().float()
    if not copyable_bytes(layers):
        pytest.skip("this processor uses the stock product")
    with PackedLinears(layers, copyable_bytes(layers) // 2).installed():
        assert len(replaced(layers)) == 2


@torch.inference_mode()
def test_a_bfloat16_copy_is_used_or_left_out_as_the_processor_allows(monkeypatch):
    monkeypatch.setattr(linears, "multiplies_bfloat16", lambda: True)
    model, ids = make_model().bfloat16(), torch.arange(40)[None]
    stock = model(ids).logits.float()
    with PackedLinears(model, 1 << 30).installed():
        assert len(replaced(model)) in (0, sum(isinstance(module, torch.nn.Linear) for module in model.modules()))
        assert (model(ids).logits.float() - stock).norm() / stock.norm() < 0.03


def test_the_copy_comes_out_of_the_memory_budget():
    def limits(copyable):
        return size_limits(torch.device("cpu"), 1 << 30, 1 << 16, 1000, None, copyable)

    assert limits(1 << 40).copy_bytes == 1 << 29
    assert limits(1 << 40).max_slots == limits(0).max_slots // 2
