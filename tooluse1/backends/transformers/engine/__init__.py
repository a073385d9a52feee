"""The fast paths of `--engine auto`: token ids in, token ids out, on an unmodified transformers model.

`selection` picks an engine, after the trials in `support`.

The packed engine (`scheduler`) packs the pending tokens of all rows into one sequence, so no product sees padding:

- `cache` stores each token's keys and values once, however many prompts start with it, in a `workspace`;
- `plan` lays out a step's attention, and `attention` runs it, a shared prefix as one product for all its rows
  (`folding` hands the queries to its tiles, and `sparse` is its kernel for rows with few queries);
- `draft` guesses continuations, which the step verifies.

The cached engine (`cached`) serves other architectures on the model's own cache:

- `prefixes` computes a shared prefix once, and gives each prompt a copy of the state after it;
- `states` joins such copies into a batch, which rows leave as they finish.
"""
