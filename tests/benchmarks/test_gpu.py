import torch

from benchmarks import gpu


def test_every_check_passes_at_small_sizes_on_the_processor(capsys):
    torch.set_num_threads(1)
    assert gpu.main(["--device", "cpu", "--small"]) == 0
    printed = capsys.readouterr().out
    assert printed.count("replay agrees") == printed.count("ok   out of memory") == 2
    assert "against padded generate" in printed
