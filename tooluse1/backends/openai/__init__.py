"""Any server that speaks OpenAI's chat-completions API."""

from tooluse1.backends.openai.backend import OpenAIBackend, Patience

__all__ = ["OpenAIBackend", "Patience"]
