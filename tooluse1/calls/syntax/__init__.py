"""A model's own call syntax: learning it from the model's repo, and parsing outputs by it with no tokenizer."""
