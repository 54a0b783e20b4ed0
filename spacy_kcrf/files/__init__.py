"""Reading reviews, writing results, and the envelope of saved formats."""
