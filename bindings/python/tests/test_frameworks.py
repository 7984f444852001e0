"""What is particular to PyTorch and CuPy: lazy marks, streams and graphs."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from places import Place, assert_matches

import crout

A, B = np.array([[1.0, 2], [2, 1]]), np.array([8.0, 7])
A_FIFTH_OF_A_SECOND = 400_000_000  # in GPU cycles


@pytest.fixture(params=["torch_cpu", "torch_cuda"])
def tensors(request):
    return Place(request.param)


@pytest.fixture
def torch():
    return Place("torch_cuda").module


@pytest.fixture
def cupy():
    return Place("cupy_cuda").module


def test_lazy_conjugates_and_negations(tensors):
    a = A + 1j * np.array([[1, 0], [3, 2]])
    assert_matches(tensors.get(crout.inv(tensors.put(a).mH)), np.linalg.inv(a.conj().T))
    assert_matches(tensors.get(crout.inv(tensors.put(a).conj().imag)), np.linalg.inv(-a.imag))


def test_tensors_without_plain_memory_are_refused(tensors):
    with pytest.raises(ValueError, match="meta"):
        crout.inv(tensors.put(A).to("meta"))
    with pytest.raises(TypeError, match="sparse"):
        crout.inv(tensors.put(A).to_sparse())


def test_host_tensors_join_gpu_tensors(torch):
    a, b = torch.from_numpy(A), torch.from_numpy(B)
    assert_matches(crout.solve(a.pin_memory(), b, device=torch.device("cuda")).numpy(), np.array([2.0, 3]))
    assert crout.solve(a, b.cuda()).is_cuda
    with pytest.raises(ValueError, match="is on GPU 0"):
        crout.inv(a.cuda(), device="cpu")


def test_the_two_libraries_do_not_mix(torch, cupy):
    with pytest.raises(TypeError, match="can't be mixed"):
        crout.solve(torch.from_numpy(A).cuda(), cupy.asarray(B))


def test_torch_inputs_are_not_copied(torch):
    a = torch.eye(2048, device="cuda")[::2, ::2].mT
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    assert crout.norm(a, 1).item() == 1
    assert torch.cuda.max_memory_allocated() - before < a.nbytes // 8


def test_work_follows_torchs_stream_and_does_not_wait(torch):
    late, b = torch.from_numpy(A).cuda(), torch.from_numpy(B).cuda()
    a, stream = torch.zeros_like(late), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        crout.solve_ex(late, b)
        torch.cuda._sleep(A_FIFTH_OF_A_SECOND)
        a.copy_(late)
        x, _ = crout.solve_ex(a, b)
        assert not stream.query()
        np.testing.assert_allclose(x.cpu(), [2, 3])


def test_work_follows_cupys_stream_and_does_not_wait(torch, cupy):
    late, b, a = cupy.asarray(A), cupy.asarray(B), cupy.zeros((2, 2))
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        crout.solve_ex(late, b)
        with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
            torch.cuda._sleep(A_FIFTH_OF_A_SECOND)
        a.data.copy_from_device_async(late.data, a.nbytes)
        x, _ = crout.solve_ex(a, b)
        assert not stream.done
        np.testing.assert_allclose(x.get(), [2, 3])


def test_a_stream_may_be_destroyed_after_a_call(cupy):
    a = cupy.asarray(A)
    for _ in range(3):
        with cupy.cuda.Stream():
            assert crout.det(a).get() == pytest.approx(-3)
    crout.trim()
    assert crout.det(a).get() == pytest.approx(-3)


@pytest.mark.parametrize("stream", ["torch", "cupy", "cupy per-thread"])
def test_threads_on_their_own_streams_get_their_own_results_and_reports(stream):
    place = Place(f"{stream.split()[0]}_cuda")
    cuda, a = place.module.cuda, np.random.default_rng(0).normal(size=(2, 700, 700))
    shared = crout.factor(place.put(a))

    def own_stream():
        if stream == "torch":
            return cuda.stream(cuda.Stream())
        return cuda.Stream(non_blocking=True) if stream == "cupy" else cuda.Stream.ptds

    def work(number):
        own, bad = a * (number + 1), number % 2
        own[bad, :, number] = 0
        with own_stream():
            b = place.put(np.full(700, number + 1.0))
            x, report = crout.solve_ex(place.put(own), b)
            y = shared.solve(b)
            assert place.get(report.pivot).tolist() == ([-1, number] if bad else [number, -1])
            np.testing.assert_allclose(own[1 - bad] @ place.get(x)[1 - bad], number + 1, 1e-8)
            np.testing.assert_allclose(a @ place.get(y)[..., None], number + 1, 1e-8)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(16)))


def test_the_determinant_of_kept_factors_follows_the_current_stream(torch):
    late, stream = torch.from_numpy(A).cuda(), torch.cuda.Stream()
    torch.cuda.synchronize()

    def determinant(factors):
        with torch.cuda.stream(stream):
            return factors.det().item()

    with torch.cuda.stream(stream), ThreadPoolExecutor(1) as pool:
        pool.submit(determinant, crout.factor(late)).result()
        torch.cuda._sleep(A_FIFTH_OF_A_SECOND)
        factors, _ = crout.factor_ex(2 * late)
        assert pool.submit(determinant, factors).result() == pytest.approx(-12)


@pytest.mark.parametrize("order", [8, 300])
def test_a_torch_graph_replays_a_solve(torch, order):
    a, b = torch.eye(order, device="cuda").repeat(3, 1, 1), torch.ones(order, device="cuda")
    crout.solve_ex(a, b)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        x, report = crout.solve_ex(a, b)
    a[0] *= 2
    a[2] = 0
    graph.replay()
    np.testing.assert_array_equal(x[:, 0].cpu(), [0.5, 1, np.nan])
    assert report.verdict.tolist() == [0, 0, crout.Verdict.SINGULAR]
    assert crout.solve(a[:2], b)[0, 0] == 0.5


def test_graphs_outlive_their_threads_and_replay_side_by_side(torch):
    def capture(a):
        expected, graph = crout.inv_ex(a)[0], torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            x, report = crout.inv_ex(a)
        return graph, x, report, expected

    matrices, captured = torch.randn(2, 1000, 1000, device="cuda"), []
    for a in matrices:
        with ThreadPoolExecutor(1) as pool:
            captured.append(pool.submit(capture, a).result())
    torch.cuda.synchronize()
    for graph, *_ in captured:
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(A_FIFTH_OF_A_SECOND // 10)
            graph.replay()
    torch.cuda.synchronize()
    for _, x, report, expected in captured:
        assert report.ok
        assert torch.equal(x, expected)


def test_a_graph_captures_a_checked_determinant(torch):
    a, graph = torch.from_numpy(A).cuda(), torch.cuda.CUDAGraph()
    crout.det(a, check=True)
    with torch.cuda.graph(graph):
        value = crout.det(a, check=True)
    a *= 2
    graph.replay()
    assert value.item() == pytest.approx(-12)
