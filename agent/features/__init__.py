"""One folder for each feature. Another feature may import its `api` module, and nothing else."""
