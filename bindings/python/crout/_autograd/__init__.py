"""crout's functions as PyTorch sees them, for derivatives, vmap and torch.compile.

`front` takes over a public call, `functions` brings its arguments to matrices of one type, a `rule` knows its
derivatives, and the `operators` run the library where PyTorch can record it.
"""

import torch

from crout._versions import require_version

require_version(torch, "differentiating or tracing a call of crout")
