"""crout.torch.enable, against PyTorch's own kernels on PyTorch's own samples."""

import runpy
from pathlib import Path

import pytest
from places import Place

import crout

torch = pytest.importorskip("torch")
op_db = pytest.importorskip("torch.testing._internal.common_methods_invocations").op_db
tree_leaves = torch.utils._pytree.tree_leaves

pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit", "ignore:.*deprecated")
assert_close = torch.testing.assert_close

# Each function of PyTorch's, and the operator through which it reaches crout.
OPERATORS = {
    **dict.fromkeys(["linalg.solve", "linalg.solve_ex"], "_linalg_solve_ex"),
    **dict.fromkeys(["linalg.inv", "linalg.inv_ex"], "linalg_inv_ex"),
    **dict.fromkeys(["linalg.lu_factor", "linalg.lu_factor_ex"], "linalg_lu_factor_ex"),
    **dict.fromkeys(["linalg.cholesky", "linalg.cholesky_ex"], "linalg_cholesky_ex"),
    **dict.fromkeys(["linalg.slogdet", "logdet"], "_linalg_slogdet"),
    **dict.fromkeys(["mm", "matmul"], "mm"),
    **{f"linalg.{name}": f"linalg_{name}" for name in ("lu_solve", "solve_triangular", "qr", "lstsq")},
    "linalg.det": "_linalg_det",
    "cholesky_solve": "cholesky_solve",
    "bmm": "bmm",
}
INFOS = [info for info in op_db if info.name in OPERATORS]
MAX_CHECKED_GRADIENTS = 12


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return Place(f"torch_{request.param}").device


@pytest.fixture(params=[torch.clone, lambda a: a.mT.contiguous().mT], ids=["by rows", "by columns"])
def layout(request):
    return request.param


@pytest.fixture(params=INFOS, ids=lambda info: f"{info.name} {info.variant_test_name}".strip())
def info(request):
    torch.manual_seed(0)
    crout.torch.calls.clear()
    return request.param


def everywhere():
    return crout.torch.enable(matmul=True, always=True)


def significant_strides(tensor):
    return [stride for size, stride in zip(tensor.shape, tensor.stride(), strict=True) if size > 1 and tensor.numel()]


def as_adjoint_view(value):
    return value.mH.resolve_conj().contiguous().mH if getattr(value, "ndim", 0) >= 2 and value.is_complex() else value


def expected_of(info, sample):
    """PyTorch's two devices choose different complex pivots. crout's are LAPACK's, as on the CPU."""
    if "lu_factor" in info.name and sample.input.is_complex() and sample.kwargs.get("pivot", True):
        return [part.to(sample.input.device) for part in info.op(sample.input.cpu(), **sample.kwargs)]
    return info.op(sample.input, *sample.args, **sample.kwargs)


def test_each_function_has_samples():
    assert {info.name for info in INFOS} == set(OPERATORS)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.complex64, torch.complex128], ids=str)
def test_results_and_strides(device, info, dtype):
    samples = list(info.sample_inputs(device, dtype))
    samples += [sample.noncontiguous() for sample in samples[::3]]
    samples += [sample.transform(as_adjoint_view) for sample in samples[::4] if dtype.is_complex]
    expected = [expected_of(info, sample) for sample in samples]
    with everywhere():
        found = [info.op(sample.input, *sample.args, **sample.kwargs) for sample in samples]
    for sample, results, wanted_results in zip(samples, found, expected, strict=True):
        for ours, theirs in zip(tree_leaves(results), tree_leaves(wanted_results), strict=True):
            size = theirs.abs().nan_to_num(0, 0).max().item() if theirs.numel() and theirs.dtype.itemsize >= 4 else 0
            tolerance = (
                2000 * torch.finfo(dtype).eps * max(size, 1) * (theirs.is_floating_point() or theirs.is_complex())
            )
            assert_close(
                ours, theirs, rtol=0, atol=tolerance, equal_nan=True, msg=lambda m, s=sample: f"{m}\n{s.summary()}"
            )
            assert significant_strides(ours) == significant_strides(theirs), sample.summary()
    assert crout.torch.calls[OPERATORS[info.name]] >= len(samples) // 20 + 1


@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128], ids=str)
def test_gradcheck(device, info, dtype):
    def passes(sample):
        is_variable = [
            isinstance(value, torch.Tensor) and value.requires_grad for value in (sample.input, *sample.args)
        ]

        def function(*variables):
            rest = iter(variables)
            arguments = [
                next(rest) if free else value
                for free, value in zip(is_variable, (sample.input, *sample.args), strict=True)
            ]
            return sample.output_process_fn_grad(info.gradcheck_wrapper(info.op, *arguments, **sample.kwargs))

        variables = [value for free, value in zip(is_variable, (sample.input, *sample.args), strict=True) if free]
        options = {"fast_mode": True, "nondet_tol": 1e-12}
        forward = {"check_forward_ad": info.supports_forward_ad}
        return torch.autograd.gradcheck(function, variables, **options, **forward) and torch.autograd.gradgradcheck(
            function, variables, **options
        )

    if not info.supports_autograd or (info.name == "linalg.lstsq" and not info.variant_test_name):
        pytest.skip("PyTorch checks another variant")
    samples = [sample for sample in info.sample_inputs(device, dtype, requires_grad=True) if sample.input.numel()]
    with everywhere():
        assert all(map(passes, samples[:: len(samples) // MAX_CHECKED_GRADIENTS + 1]))
    assert crout.torch.calls[OPERATORS[info.name]] > 0


def outcome(function, *arguments, **keywords):
    try:
        return function(*arguments, **keywords)
    except (RuntimeError, TypeError) as error:
        return type(error), str(error)


def test_errors_are_pytorchs(device):
    a, linalg = torch.eye(3, device=device).repeat(4, 1, 1), torch.linalg
    singular = a.clone()
    singular[2, 1, 1] = 0
    calls = [
        *[(f, singular) for f in (linalg.inv, linalg.cholesky, linalg.lu_factor)],
        (linalg.solve, singular, a),
        (lambda a: linalg.inv_ex(a, check_errors=True), singular),
        (lambda a: linalg.lstsq(a, a, driver="gels").solution.sum().item(), singular),
        *[(f, bad) for f in (linalg.inv, linalg.det, linalg.cholesky) for bad in (a[..., :2], a[0, 0], a.int())],
        *[
            (f, a, bad)
            for f in (linalg.solve, torch.cholesky_solve, torch.bmm)
            for bad in (a[:, :2], a[:3], a.double())
        ],
        (linalg.qr, a, "thin"),
    ]
    expected = [outcome(*call) for call in calls]
    with everywhere():
        assert repr([outcome(*call) for call in calls]) == repr(expected)


@pytest.mark.parametrize("order", [3, 70])
def test_info_names_the_bad_pivot_and_spares_the_other_members(device, order):
    a, linalg = 2 * torch.eye(order, device=device).repeat(3, 1, 1), torch.linalg
    a[1, 1, 1] = 0
    with everywhere():
        for results in (linalg.inv_ex(a), linalg.solve_ex(a, a), linalg.lu_factor_ex(a), linalg.cholesky_ex(a)):
            assert results.info.tolist() == [0, 2, 0]
            assert results[0][::2].isfinite().all()
        assert linalg.slogdet(a).sign.tolist() == [1, 0, 1]
        a[2, 2, 2] = torch.nan
        assert linalg.cholesky_ex(a).info.bool().tolist() == [False, True, True]


@pytest.mark.parametrize("order", [5, 70])
@pytest.mark.parametrize(("name", "operands"), [("_linalg_solve_ex", 2), ("_linalg_det", 1), ("_linalg_slogdet", 1)])
def test_the_factors_kept_for_derivatives_are_pytorchs(device, order, layout, name, operands):
    torch.manual_seed(0)
    given = [layout(torch.randn(3, order, order, dtype=torch.float64, device=device)) for _ in range(operands)]
    expected = getattr(torch.ops.aten, name)(*given)
    crout.torch.calls.clear()
    with everywhere():
        assert_close(getattr(torch.ops.aten, name)(*given), expected)
    assert crout.torch.calls == {name: 1}


@pytest.mark.parametrize("order", [5, 70])
def test_autograd_vmap_and_compile_keep_working(device, order, layout):
    def model(a, b):
        x = torch.linalg.solve(a, b) @ torch.linalg.solve(a, b.mT, left=False)
        return x.sum() + torch.linalg.slogdet(a).logabsdet.sum() + torch.linalg.det(a / order).sum()

    torch.manual_seed(0)
    a = torch.randn(4, order, order, dtype=torch.float64, device=device) + order * torch.eye(order, device=device)
    a, b = layout(a.flip(-1)), torch.randn(4, order, 2, dtype=torch.float64, device=device)
    expected = torch.func.grad(model)(a, b)
    with everywhere():
        for function in (model, torch.compile(model, fullgraph=True), lambda a, b: torch.vmap(model)(a, b).sum()):
            crout.torch.calls.clear()
            assert_close(torch.autograd.grad(function(a.requires_grad_(), b), a)[0], expected)
            assert crout.torch.calls["_linalg_solve_ex"] >= 2


def test_blocks_nest_and_leave_to_pytorch_what_is_no_gain():
    def taken(a):
        crout.torch.calls.clear()
        assert_close(torch.linalg.inv(a) @ a, a)
        return sorted(crout.torch.calls)

    one, many = torch.eye(4), torch.eye(4).repeat(2000, 1, 1)
    with crout.torch.enable():
        with everywhere():
            assert taken(one) == ["linalg_inv_ex", "mm"]
        assert (taken(one), taken(many), crout.torch.is_enabled()) == ([], ["linalg_inv_ex"], True)
    assert (taken(many), crout.torch.is_enabled()) == ([], False)
    crout.torch.enable()
    assert taken(many) == ["linalg_inv_ex"]
    crout.torch.disable()
    assert taken(many) == []


@pytest.mark.parametrize("program", range(1, 4), ids=["GPyTorch", "Kalman filters", "Kalman filters with one model"])
def test_unchanged_programs_get_the_same_results(device, program):
    pytest.importorskip("gpytorch")
    run = runpy.run_path(Path(__file__).parents[3] / "bench/python/programs.py")["PROGRAMS"][program][2](300, device)
    expected = run()
    crout.torch.calls.clear()
    with everywhere():
        assert_close(run(), expected, rtol=0, atol=1e-3)
    assert crout.torch.calls["linalg_cholesky_ex" if program == 1 else "_linalg_solve_ex"] == 10
