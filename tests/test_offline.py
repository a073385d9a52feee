"""A test that names no stand-in must not reach the live Hub."""

import subprocess
import sys

SCRIPT = """
from huggingface_hub import HfApi, hf_api, hf_hub_url
print(HfApi().endpoint, hf_api.api.endpoint, hf_hub_url("org/name", "file"))
"""


def test_every_default_address_is_loopback_here_and_in_a_subprocess(capsys):
    exec(SCRIPT, {})
    theirs = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True).stdout
    assert [url.startswith("http://127.0.0.1:") for url in (capsys.readouterr().out + theirs).split()] == [True] * 6
