"""Teaching the CRF with a fine-tuned transformer. Needs the `distill` extra."""
