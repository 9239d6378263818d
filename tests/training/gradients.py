"""Saves one step's gradients, for comparing one process with two: RUN ACCUMULATE FILE."""

import sys
from pathlib import Path

import torch

from latentmt.corpus.store import TokenStore
from latentmt.networks.latent import LatentModel
from latentmt.training.checkpoints import Progress, save_tensors
from latentmt.training.loop import Trainer
from latentmt.training.machine import Machine
from latentmt.training.objectives import EvidenceLowerBound
from latentmt.training.recipe import load_recipe


def save_gradients(run, accumulate, path):
    recipe = load_recipe("tiny", {"latent.accumulate": accumulate, "latent.dropout": 0.1})
    machine = Machine("cpu", "float32")
    torch.manual_seed(0)
    network = LatentModel(recipe.subwords.size, recipe.shape, recipe.latent, recipe.latent.dropout)
    objective, store = EvidenceLowerBound(network, recipe.latent), TokenStore(run / "corpus" / "pairs")
    Trainer(objective, store, recipe.latent, machine, 1, path.parent).accumulate_gradients(
        Progress(9, step=1)
    )
    if machine.is_writer:
        save_tensors(path, {name: parameter.grad for name, parameter in network.named_parameters()})


if __name__ == "__main__":
    save_gradients(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
