"""The fast path of `--engine auto`: token ids in, token ids out, on an unmodified transformers model.

Every step packs the pending tokens of all rows into one sequence, so no matrix product sees padding:

- `cache` stores each token's keys and values once, however many prompts start with it;
- `plan` lays out a step's attention, and `attention` runs it, a shared prefix as one product for all its rows;
- `draft` guesses continuations, which the step verifies;
- `scheduler` decides who takes part in a step, and `support` which models may use all this.
"""
