"""Prints CSV: the times of PyTorch programs that know nothing of crout, without and with crout.torch.enable.

A time is the least over rounds, which alternate, of the wall time of a whole run. The results have to agree.
"""

import csv
import functools
import sys
import time
from collections.abc import Callable

import gpytorch
import torch

import crout

Program = Callable[[], torch.Tensor]

ROUNDS, STEPS = 3, 10
STATES, SENSORS = 6, 3


class GaussianProcess(gpytorch.models.ExactGP):
    def __init__(self, x: torch.Tensor, y: torch.Tensor) -> None:
        super().__init__(x, y, gpytorch.likelihoods.GaussianLikelihood())
        self.mean, self.kernel = (
            gpytorch.means.ConstantMean(),
            gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel()),
        )

    def forward(self, x: torch.Tensor) -> gpytorch.distributions.MultivariateNormal:
        return gpytorch.distributions.MultivariateNormal(self.mean(x), self.kernel(x))


def training(points: int, device: str) -> Program:
    """Fits an exact Gaussian process by Cholesky's method, and gives its losses."""
    x = torch.rand(points, 2, device=device)
    y = torch.sin(6 * x).sum(1) + 0.2 * torch.randn(points, device=device)

    def run() -> torch.Tensor:
        model, losses = GaussianProcess(x, y).to(device), []
        likelihood = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
        optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
        with gpytorch.settings.max_cholesky_size(points):
            for _ in range(STEPS):
                optimizer.zero_grad()
                losses.append(-likelihood(model(x), y))
                losses[-1].backward()
                optimizer.step()
        return torch.stack(losses).detach()

    return run


def filtering(filters: int, device: str, shares_model: bool) -> Program:
    """Runs Kalman filters that track position and velocity, and gives their states and covariances."""
    eye = torch.eye(STATES, device=device)
    steps = 0.1 if shares_model else 0.05 + 0.1 * torch.rand(filters, 1, 1, device=device)
    f, h = eye + steps * eye.roll(SENSORS, 1).triu(), eye[:SENSORS]
    h = h if shares_model else h + 0.1 * torch.randn(filters, SENSORS, STATES, device=device)
    q, r = 0.01 * eye, 0.1 * eye[:SENSORS, :SENSORS]
    measurements = torch.randn(STEPS, filters, SENSORS, 1, device=device)

    def run() -> torch.Tensor:
        x, p = torch.zeros(filters, STATES, 1, device=device), eye.repeat(filters, 1, 1)
        for z in measurements:
            x, p = f @ x, f @ p @ f.mT + q
            hp = h @ p
            gain = torch.linalg.solve(hp @ h.mT + r, hp).mT
            x, p = x + gain @ (z - h @ x), p - gain @ hp
        return torch.cat([x, p], -1)

    return run


PROGRAMS = [
    ("GPyTorch, exact", 800, training),
    ("GPyTorch, exact", 4000, training),
    ("Kalman filters, a model each", 100_000, functools.partial(filtering, shares_model=False)),
    ("Kalman filters, one model", 100_000, functools.partial(filtering, shares_model=True)),
]


def timed(program: Program) -> tuple[float, torch.Tensor]:
    torch.cuda.synchronize()
    start = time.perf_counter()
    result = program()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e3 / STEPS, result


def measure(program: Program) -> list[str]:
    alone, enabled = [], []
    for _ in range(ROUNDS):
        alone.append(timed(program))
        crout.torch.calls.clear()
        with crout.torch.enable(matmul=True):
            enabled.append(timed(program))
    difference = ((alone[-1][1] - enabled[-1][1]).abs().max() / alone[-1][1].abs().max()).item()
    if not difference < 1e-3:
        raise SystemExit(f"the results differ by {difference}")
    before, after = (min(each for each, _ in runs) for runs in (alone, enabled))
    calls = crout.torch.calls.total() // STEPS
    return [f"{before:.3g}", f"{after:.3g}", f"{before / after:.2f}", str(calls), f"{difference:.0e}"]


def main() -> None:
    torch.manual_seed(0)
    versions = f"crout {crout.__version__}; torch {torch.__version__}; gpytorch {gpytorch.__version__}"
    print(f"# {crout.devices()[1].name}; {versions}")
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["program", "size", "torch_ms", "enabled_ms", "ratio", "calls", "difference"])
    for name, size, make in PROGRAMS:
        table.writerow([name, size, *measure(make(size, "cuda"))])


if __name__ == "__main__":
    main()
