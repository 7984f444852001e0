"""Imported when torch.compile first meets a call, since telling it about `run` loads the whole compiler."""

import torch

from crout._autograd.functions import run

__all__ = ["run"]

torch.compiler.allow_in_graph(run)
