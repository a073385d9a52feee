"""What answers chat requests: a local transformers model, or an OpenAI-compatible server."""
