"""The networks, in PyTorch and nothing else."""
