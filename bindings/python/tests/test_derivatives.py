"""Derivatives of crout's own functions, against finite differences."""

import numpy as np
import pytest
from differentiable import definite, flat, operands_for, torch, uses
from places import Place

import crout
from crout._autograd import functions, systems

pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit")
assert_close = torch.testing.assert_close
FACTORED = [name for name in uses() if name.split()[0] in ("solve", "solve_ex", "det", "slogdet", "lstsq", "kept")]
# How the derivatives get their factors: afresh as for small matrices, as tensors, or from the library's handle.
CASES = [(name, "afresh") for name in uses()] + [(name, way) for name in FACTORED for way in ("tensors", "kept")]


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return Place(f"torch_{request.param}").device


@pytest.fixture(params=CASES, ids=" ".join)
def use(request, monkeypatch):
    name, way = request.param
    if way != "afresh":
        for module in (functions, systems):
            monkeypatch.setattr(module, "MAX_REFACTORED_ORDER", 0)
    return uses(**{} if way == "afresh" else {"check": way == "kept"})[name]


@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128], ids=["real", "complex"])
def test_first_and_second_order_in_both_modes(device, use, dtype):
    function, *shapes = use
    operands = operands_for(shapes, dtype, device)
    assert_close(flat(function(*operands)), flat(function(*[operand.detach() for operand in operands])))
    assert torch.autograd.gradcheck(function, operands, check_forward_ad=True, check_batched_grad=True, fast_mode=True)
    assert torch.autograd.gradgradcheck(function, operands, check_fwd_over_rev=True, fast_mode=True)


def real_loss(function):
    return lambda *operands: sum(
        (part * part.conj()).real.sum() + part.real.sum() for part in flat(function(*operands))
    )


def test_vmap_of_values_and_gradients(device, use):
    function, *shapes = use
    operands = [operand.detach() for operand in operands_for(shapes, torch.complex128, device)]
    stacked = torch.stack([operands[-1], 2 * operands[-1]], -1)
    dims = (*[None] * (len(operands) - 1), -1)
    for mapped in (function, torch.func.grad(real_loss(function))):
        found = flat(torch.vmap(mapped, dims)(*operands[:-1], stacked))
        assert_close([part[1] for part in found], list(flat(mapped(*operands[:-1], 2 * operands[-1]))))


def test_hessians_agree_in_every_order_of_the_modes(device, use):
    function, *shapes = use
    first, *others = [operand.detach() for operand in operands_for(shapes, torch.float64, device)]
    forward, reverse = torch.func.jacfwd, torch.func.jacrev

    def loss(a):
        return real_loss(function)(a, *others)

    expected = torch.autograd.functional.hessian(loss, first)
    for outer, inner in [(forward, reverse), (reverse, forward), (forward, forward)]:
        assert_close(outer(inner(loss))(first), expected)
    assert_close(forward(forward(lambda a: torch.vmap(loss)(a[None])[0]))(first), expected)


@pytest.mark.parametrize("name", uses())
def test_compiles_as_one_graph(device, name):
    function, *shapes = uses()[name]
    operands = operands_for(shapes, torch.float64, device)
    torch.compiler.reset()
    compiled = torch.compile(function, fullgraph=True, backend="aot_eager")
    assert_close(flat(compiled(*operands)), flat(function(*operands)))
    assert_close(*(torch.autograd.grad(real_loss(each)(*operands), operands) for each in (compiled, function)))


def test_the_default_compiler_takes_changing_shapes_and_reports(device):
    def model(a, b):
        x, report = crout.solve_ex(a * 2, b, check=False)
        return x.sum() + crout.slogdet(a, check=False).logabsdet.sum(), report.ok

    compiled = torch.compile(model, fullgraph=True, dynamic=True)
    for count, order in [(2, 40), (3, 50)]:
        a, b = operands_for([(count, order, order), (order,)], torch.float64, device)
        (found, ok), expected = compiled(a, b), model(a, b)[0]
        assert_close((found, *torch.autograd.grad(found, (a, b))), (expected, *torch.autograd.grad(expected, (a, b))))
        assert ok.tolist() == [True] * count


@pytest.mark.parametrize("check", [None, False])
@pytest.mark.parametrize("name", ["solve", "solve pos", "slogdet", "det", "lstsq", "kept solve"])
def test_backward_passes_factor_nothing(device, name, check):
    function, *shapes = uses(check=check)[name]
    operands = operands_for([(50 if name == "lstsq" else 40, 40) for _ in shapes], torch.float64, device)
    loss = real_loss(function)(*operands)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        loss.backward()
    called = {event.name.removeprefix("crout::") for event in profile.events() if event.name.startswith("crout::")}
    assert called & {"lu_solve", "cho_solve", "kept_solve", "kept_inv"}
    assert not called & {"solve", "inv", "lu_factor", "cholesky", "lstsq", "pinv", "qr"}


def test_gradients_are_those_of_pytorch(device):
    (a,) = operands_for([(2, 40, 40)], torch.float64, device)
    a = definite(a).detach().requires_grad_()
    for ours, theirs in [(crout.cholesky, torch.linalg.cholesky), (crout.inv, torch.linalg.inv)]:
        assert_close(*(torch.autograd.grad(real_loss(function)(a), a) for function in (ours, theirs)))


@pytest.mark.parametrize("order", [2, 40])
def test_a_singular_matrix_has_a_gradient_of_its_determinant(device, order):
    a = torch.eye(order, dtype=torch.float64, device=device)
    a[:2, :2] = torch.tensor([[1, 2], [2, 4]])
    expected = torch.zeros_like(a)
    expected[:2, :2] = torch.tensor([[4, -2], [-2, 1]])
    assert_close(torch.autograd.grad(crout.det(a.requires_grad_()), a)[0], expected)


@pytest.mark.parametrize("order", [3, 40])
@pytest.mark.parametrize("check", [True, False])
def test_bad_members_raise_or_are_reported_as_without_gradients(device, order, check):
    a = torch.eye(order, device=device).repeat(3, 1, 1)
    a[1, 2, 2] = 0
    a, b = a.requires_grad_(), torch.ones(order, device=device)
    for assume_a, error in [("gen", crout.SingularMatrixError), ("pos", crout.NotPositiveDefiniteError)]:
        with pytest.raises(error, match=r"matrix \[1\].*pivot 2"):
            crout.solve(a, b, assume_a=assume_a, check=check)
        x, report = crout.solve_ex(a, b, assume_a=assume_a, check=check)
        assert (report.pivot.tolist(), report.ok.tolist()) == ([-1, 2, -1], [True, False, True])
        gradient = torch.autograd.grad(x[report.ok].sum(), a)[0]
        assert_close(gradient[::2], -torch.ones(2, order, order, device=device))


@pytest.mark.parametrize("name", ["solve_ex", "inv_ex", "det_ex", "slogdet_ex", "lstsq_ex", "cholesky_ex"])
def test_reports_are_those_without_gradients(device, name):
    a = definite(operands_for([(2, 40, 40)], torch.float64, device)[0])
    others = [a[0, 0].detach()] if name in ("solve_ex", "lstsq_ex") else []
    found, expected = (getattr(crout, name)(each, *others, check=True)[1] for each in (a, a.detach()))
    assert_close((found.verdict, found.rcond), (expected.verdict, expected.rcond), equal_nan=True)


def test_factors_from_a_graph_do_not_follow_their_matrix(device):
    a = 2 * torch.eye(40, device=device)
    factors = torch.compile(lambda a: crout.factor(a, check=False), fullgraph=True, backend="aot_eager")(a)
    a.zero_()
    assert factors.solve(a[0] + 1).tolist() == [0.5] * 40


def test_constant_factors_and_other_operands(device):
    a, b = operands_for([(2, 3, 3), (2, 3, 1)], torch.float64, device)
    with crout.factor(a.detach()) as factors:
        x = factors.solve(b)
        compiled = torch.compile(lambda b: factors.solve(b), fullgraph=True, backend="aot_eager")
        assert_close((compiled(b), torch.vmap(factors.solve)(torch.stack([b, b]))[1]), (x, x))
    expected = torch.autograd.grad(torch.linalg.solve(a, b).sum(), b)
    assert_close(torch.autograd.grad(x.sum(), b), expected)
    assert_close(torch.autograd.grad(crout.solve(a.detach().cpu().numpy(), b).sum(), b), expected)


def test_half_precision_parameters_get_their_gradients(device):
    weights = torch.nn.Parameter(torch.eye(2, dtype=torch.bfloat16, device=device) * 2)
    crout.det(weights).backward()
    assert_close(weights.grad, weights.detach())


def test_what_has_no_derivative_says_so(device):
    (a,) = operands_for([(4, 2)], torch.float64, device)
    for result in (crout.rcond(a[:2]), crout.qr(a, "complete").R, crout.qr(a, "raw")[1]):
        with pytest.raises(ValueError, match="has no gradient"):
            result.sum().backward()
    with pytest.raises(ValueError, match="in a list would lose its gradient"):
        crout.inv([a[0], a[1]])
    with pytest.raises(RuntimeError, match="out can't be used"):
        crout.gram(a, out=a.new_empty(4, 4))
    with pytest.raises(np.linalg.LinAlgError, match="must be square"):
        crout.inv(a)
