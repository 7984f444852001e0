"""PyTorch's tracers, transforms and tensor subclasses: each gives the right result or a clear refusal."""

import numpy as np
import pytest
from places import Place, assert_matches

import crout

torch = pytest.importorskip("torch")
forward_ad = torch.autograd.forward_ad
pytestmark = pytest.mark.filterwarnings("ignore:::torch", "ignore:.*torch.jit", "ignore::torch.jit.TracerWarning")

A = np.array([[1.0, 2], [2, 1]])
USES = {
    "matrix": crout.inv,
    "right-hand side": lambda a: crout.solve(A, a),
    "kept factors": lambda a: crout.factor(A, device="auto" if a.is_cpu else "cuda").solve(a),
    "sum": lambda a: crout.add(1, a),
    "scalar factor": lambda a: crout.add(A, A, alpha=a[0, 0]),
    "list": lambda a: crout.inv([[a[0, 0], 2], a[1]]),
}


@pytest.fixture(params=["torch_cpu", "torch_cuda"])
def tensors(request):
    return Place(request.param)


@pytest.fixture(params=USES)
def use(request):
    return lambda a: torch.as_tensor(USES[request.param](a))


def make_fx(function, **options):
    return pytest.importorskip("torch.fx.experimental.proxy_tensor").make_fx(function, **options)


def test_derivatives_are_refused(tensors, use):
    a = tensors.put(A)
    with forward_ad.dual_level(), torch.no_grad(), pytest.raises(ValueError, match="tangent"):
        use(forward_ad.make_dual(a, a))
    with pytest.raises(ValueError, match="gradient"):
        use(a.requires_grad_())


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda f, a: torch.jit.trace(f, a), r"torch\.jit\.trace"),
        (lambda f, a: torch.no_grad()(torch.jit.trace)(f, a), r"torch\.jit\.trace"),
        (lambda f, a: torch.inference_mode()(torch.jit.trace)(f, a), r"torch\.jit\.trace"),
        (lambda f, a: make_fx(f)(a), "make_fx"),
        (lambda f, a: make_fx(f, pre_dispatch=True)(a), "make_fx"),
        (lambda f, a: torch.vmap(f)(a[None]), r"torch\.func"),
        (lambda f, a: torch.func.jvp(f, (a,), (a,)), r"torch\.func"),
        (lambda f, a: torch.func.jacrev(f)(a), r"torch\.func"),
        (lambda f, a: torch.func.functionalize(f)(a), r"torch\.func"),
    ],
    ids=["jit.trace", "no_grad", "inference", "make_fx", "pre-dispatch", "vmap", "jvp", "jacrev", "functionalize"],
)
def test_tracers_and_transforms_are_refused(tensors, use, run, message):
    with pytest.raises(RuntimeError, match=message):
        run(use, tensors.put(A))


def test_tensors_without_plain_entries_are_refused(tensors):
    a, fake = tensors.put(A), torch._subclasses.FakeTensorMode(allow_non_fake_inputs=True)
    with pytest.raises(TypeError, match="FakeTensor"):
        crout.inv(fake.from_tensor(a))
    with fake, pytest.raises(TypeError, match="FakeTensor"):
        crout.inv(a)
    with pytest.raises(TypeError, match="MaskedTensor"):
        crout.inv(torch.masked.masked_tensor(a, a > 1))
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


def test_torch_compile_runs_the_call_between_its_graphs(tensors):
    compiled = torch.compile(lambda a: crout.inv(a * 2) + 1, backend="aot_eager")
    for a in (A, A + np.eye(2) * 5):
        assert_matches(tensors.get(compiled(tensors.put(a))), np.linalg.inv(a * 2) + 1)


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
