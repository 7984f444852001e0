"""PyTorch's tracers, transforms and tensor subclasses: each gives the right result or a clear refusal."""

import functools

import numpy as np
import pytest
from places import Place, assert_matches

import crout

torch = pytest.importorskip("torch")
forward_ad = torch.autograd.forward_ad
pytestmark = pytest.mark.filterwarnings("ignore:::torch", "ignore:.*torch.jit", "ignore::torch.jit.TracerWarning")

A = np.array([[1.0, 2], [2, 1]])
USES = {
    "matrix": lambda a: crout.inv(a),
    "right-hand side": lambda a: crout.solve(A, a),
    "kept factors": lambda a: FACTORS[a.device.type]().solve(a),
    "sum": lambda a: crout.add(1, a),
    "scalar factor": lambda a: crout.add(A, A, alpha=a[0, 0]),
}
FACTORS = {
    "cpu": functools.cache(lambda: crout.factor(A)),
    "cuda": functools.cache(lambda: crout.factor(torch.tensor(A, device="cuda"))),
}


@pytest.fixture(params=["torch_cpu", "torch_cuda"])
def tensors(request):
    return Place(request.param)


@pytest.fixture(params=USES)
def use(request):
    return USES[request.param]


def make_fx(function, **options):
    return pytest.importorskip("torch.fx.experimental.proxy_tensor").make_fx(function, **options)


@pytest.mark.parametrize(
    "traced",
    [
        lambda f, a: make_fx(f)(a),
        lambda f, a: make_fx(f, pre_dispatch=True)(a),
        lambda f, a: make_fx(f, tracing_mode="fake", _allow_non_fake_inputs=True)(a),
        lambda f, a: torch.export.export(
            type("Model", (torch.nn.Module,), {"forward": lambda _, a: f(a)})(), (a,)
        ).module(),
        lambda f, a: lambda a: torch.vmap(f)(a[None])[0],
    ],
    ids=["make_fx", "pre-dispatch", "fake", "export", "vmap"],
)
def test_a_trace_records_the_call(tensors, use, traced):
    a, other = tensors.put(A), tensors.put(A + 5 * np.eye(2))
    expected = np.asarray(torch.as_tensor(use(other.clone().requires_grad_())).detach().cpu())
    assert_matches(tensors.get(traced(use, a)(other)), expected)


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad, torch.inference_mode])
def test_the_old_tracer_is_refused(tensors, use, mode):
    with mode(), pytest.raises(RuntimeError, match=r"torch\.jit\.trace"):
        torch.jit.trace(use, tensors.put(A))


def test_tensors_in_lists_are_refused_where_they_are_tracked(tensors):
    def listed(a):
        return torch.as_tensor(crout.inv([[a[0, 0], 2], a[1]]))

    a = tensors.put(A)
    for tracked in (
        lambda: torch.jit.trace(listed, a),
        lambda: make_fx(listed)(a),
        lambda: torch.vmap(listed)(a[None]),
    ):
        with pytest.raises(ValueError, match="in a list"):
            tracked()
    with forward_ad.dual_level(), torch.no_grad(), pytest.raises(ValueError, match="tangent"):
        listed(forward_ad.make_dual(a, a))


def test_tensors_without_plain_entries_are_refused(tensors):
    a, fake = tensors.put(A), torch._subclasses.FakeTensorMode(allow_non_fake_inputs=True)
    with pytest.raises(TypeError, match="FakeTensor"):
        crout.inv(fake.from_tensor(a))
    with pytest.raises(TypeError, match="MaskedTensor"):
        crout.inv(torch.masked.masked_tensor(a, a > 1))
    with pytest.raises(TypeError, match="sparse"):
        crout.inv(a.to_sparse().requires_grad_())
    with pytest.raises(TypeError, match="nested"):
        crout.inv(torch.nested.nested_tensor([a, a]))
    with pytest.raises(RuntimeError, match=r"torch\.fx\.wrap"):
        torch.fx.symbolic_trace(lambda x: crout.inv(x))


def test_what_loses_nothing_still_works(tensors):
    a, expected = tensors.put(A), np.linalg.inv(A)
    with forward_ad.dual_level():
        assert_matches(tensors.get(crout.inv(forward_ad.make_dual(a, a).detach())), expected)
    with pytest.importorskip("torch.utils.flop_counter").FlopCounterMode(display=False), torch.device(a.device):
        inverse = crout.inv(a)
    assert_matches(tensors.get(inverse), expected)
    assert_matches(tensors.get(torch.vmap(lambda x: x + crout.inv(a))(a[None]))[0], A + expected)


def test_torch_compile_runs_a_call_on_numpy_arrays_between_its_graphs():
    compiled = torch.compile(lambda a: torch.from_numpy(crout.inv((a * 2).tolist())) + 1, backend="aot_eager")
    assert_matches(compiled(torch.tensor(A)).numpy(), np.linalg.inv(A * 2) + 1)


def test_a_call_inside_an_autograd_function_works(tensors):
    class Inverse(torch.autograd.Function):
        @staticmethod
        def forward(a):
            return crout.inv(a)

        @staticmethod
        def setup_context(context, inputs, x):
            context.save_for_forward(x)

        @staticmethod
        def jvp(context, tangent):
            (x,) = context.saved_tensors
            return -x @ tangent @ x

    a, expected = tensors.put(A), np.linalg.inv(A)
    with forward_ad.dual_level():
        tangent = forward_ad.unpack_dual(Inverse.apply(forward_ad.make_dual(a, a))).tangent
    assert_matches(tensors.get(tangent), -expected)
    assert_matches(tensors.get(torch.func.jvp(Inverse.apply, (a,), (a,))[1]), -expected)
    assert_matches(tensors.get(torch.jit.trace(lambda x: Inverse.apply(x), a)(2 * a)), expected / 2)
