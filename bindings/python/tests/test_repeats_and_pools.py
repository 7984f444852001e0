"""Calls that repeat through a shortcut, and scratch memory from PyTorch's and CuPy's pools."""

import numpy as np
import pytest
from places import Place, assert_matches

import crout
from crout import _call

RANDOM = np.random.default_rng(0)
CALLS = {
    "solve_ex": lambda a, b: crout.solve_ex(a, b)[0],
    "solve by keywords": lambda a, b: crout.solve(b=b, a=a),
    "solve her": lambda a, b: crout.solve(a, b, assume_a="her"),
    "inv": lambda a, b: crout.inv(a, check=False),
    "slogdet": lambda a, b: crout.slogdet(a).logabsdet,
    "lu": lambda a, b: crout.lu_solve(crout.lu_factor_ex(a)[0], b, "T"),
    "qr": lambda a, b: crout.qr(b, "r"),
    "lstsq": lambda a, b: crout.lstsq(b, a).residuals,
    "matmul": crout.matmul,
    "same operand": lambda a, b: crout.matmul(a, a),
}


@pytest.fixture(params=["torch_cpu", "torch_cuda", "cupy_cuda"])
def arrays(request):
    return Place(request.param)


@pytest.mark.parametrize("name", CALLS)
def test_repeats_see_new_entries_layouts_and_types(arrays, name):
    for dtype, layout in [
        (float, "packed"),
        (float, "transposed"),
        (float, "gaps"),
        ("f", "packed"),
        (float, "packed"),
    ]:
        for _ in range(3):
            a, b = (
                (RANDOM.normal(size=(2, 4, 4)) + 9 * np.eye(4)).astype(dtype),
                RANDOM.normal(size=(2, 4, 3)).astype(dtype),
            )
            assert_matches(arrays.get(CALLS[name](arrays.lay_out(a, layout), arrays.put(b))), CALLS[name](a, b))


@pytest.mark.parametrize(
    ("ours", "peer", "left", "right"),
    [
        (crout.add, np.add, (5, 7), (7,)),
        (crout.add, np.add, (3, 1, 4), (2, 1, 5, 1)),
        (crout.matmul, np.matmul, (9, 2, 3, 40), (2, 40, 40)),
        (crout.matmul, np.matmul, (2, 1, 40, 40), (11, 40, 2)),
    ],
)
def test_repeats_of_broadcast_calls_see_new_entries(arrays, ours, peer, left, right):
    for _ in range(3):
        a, b = RANDOM.normal(size=left), RANDOM.normal(size=right)
        assert_matches(arrays.get(ours(arrays.put(a), arrays.put(b))), peer(a, b))


def test_keywords_in_another_order_do_not_swap_the_operands(arrays):
    a, b = RANDOM.normal(size=(2, 7, 7))
    both = arrays.put(a)
    crout.matmul(b=both, a=both)
    assert_matches(arrays.get(crout.matmul(b=arrays.put(b), a=arrays.put(a))), a @ b)


def test_a_repeat_skips_python_until_a_verdict_is_bad(arrays, monkeypatch):
    if not hasattr(getattr(arrays.module, "Tensor", None), "__dlpack_c_exchange_api__") and arrays.library == "torch":
        pytest.skip("needs PyTorch 2.10")
    good, bad, runs = arrays.put(np.eye(6)), arrays.put(np.ones((6, 6))), []
    crout.inv(good), crout.inv_ex(good), crout.inv(good)
    monkeypatch.setattr(
        _call.Call, "run", lambda *given, run=_call.Call.run, **rest: runs.append(1) or run(*given, **rest)
    )
    assert arrays.get(crout.inv_ex(good)[1].ok)
    assert not runs
    assert arrays.get(crout.inv_ex(bad)[1].pivot) == 1
    with pytest.raises(crout.SingularMatrixError):
        crout.inv(bad)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_repeats_see_lazy_marks_and_gradients(device):
    torch = Place(f"torch_{device}").module
    a = torch.eye(2, device=device) * 2j
    for view in (a, a, a.conj(), a.imag, a.imag, a.conj().imag):
        torch.testing.assert_close(crout.inv(view), torch.linalg.inv(view))
    assert crout.inv(a.requires_grad_()).requires_grad


def test_out_tells_autograd_that_a_tensor_has_changed():
    torch = Place("torch_cpu").module
    weights, a = torch.ones(2, 2, requires_grad=True), torch.eye(2)
    loss = (weights * a).sum()
    crout.inv(2 * a, out=a)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_scratch_comes_from_pytorch_and_goes_back():
    torch = Place("torch_cuda").module
    a = torch.randn(3000, 3000, device="cuda", dtype=torch.float64)
    b = a.sum(1)
    crout.trim()
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    for stream in (torch.cuda.current_stream(), torch.cuda.Stream()):
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            assert (crout.solve(a, b) - 1).abs().max() < 1e-6
    assert torch.cuda.max_memory_allocated() - before >= a.nbytes
    assert torch.cuda.memory_allocated() == before


def test_scratch_comes_from_cupy_and_its_refusal_is_a_memory_error():
    cupy = Place("cupy_cuda").module
    a, pool = cupy.eye(2000), cupy.cuda.MemoryPool()
    crout.trim()
    with cupy.cuda.using_allocator(pool.malloc):
        assert crout.det(a).item() == 1
        assert pool.total_bytes() >= a.nbytes
        assert pool.used_bytes() == 0
        pool.free_all_blocks()
        pool.set_limit(a.nbytes // 2)
        with pytest.raises(MemoryError):
            crout.det(a)


@pytest.mark.fills_the_gpu
def test_pytorchs_cache_may_hold_the_whole_card():
    torch = Place("torch_cuda").module
    a = torch.eye(8192, device="cuda") * 2
    crout.factor(a).solve(crout.solve(a, a[0]))
    crout.trim()
    torch.empty(torch.cuda.mem_get_info()[0] - a.nbytes // 4, dtype=torch.uint8, device="cuda")
    assert torch.cuda.mem_get_info()[0] < a.nbytes
    assert crout.solve(a, a[0])[0] == 1
    assert crout.factor(a).solve(a[0])[0] == 1
    torch.cuda.empty_cache()
