"""Every differentiable use of crout, as a function of square, tall and wide matrices."""

import pytest

import crout

torch = pytest.importorskip("torch")


def definite(a):
    return a @ a.mH + torch.eye(a.shape[-1], device=a.device)


def uses(**options):
    """Returns each use's function and the shapes of its operands."""

    def given(function, *later, **keywords):
        return lambda *operands: function(*operands, *later, **keywords, **options)

    def on_definite(function, *later, **keywords):
        return lambda a, *others: function(definite(a), *others, *later, **keywords, **options)

    def kept(make, method, *later):
        return lambda a, *b: getattr(make(a), method)(*b, *later)

    square, tall, wide, sides = (2, 3, 3), (2, 4, 2), (2, 2, 4), (2, 3, 2)
    return {
        "add": (given(crout.add, alpha=2, beta=-3), square, (3,)),
        "matmul": (given(crout.matmul), tall, (2, 3)),
        "matmul with a shared A": (given(crout.matmul), (3, 4), tall),
        "matmul of vectors": (given(crout.matmul), (3,), (3,)),
        "gram": (given(crout.gram), tall),
        **{f"norm {ord}": (given(crout.norm, ord), tall) for ord in ("fro", 1, float("inf"), "max")},
        "solve": (given(crout.solve), square, sides),
        "solve for a vector": (given(crout.solve), square, (3,)),
        "solve with a shared A": (given(crout.solve), (3, 3), sides),
        "solve with a larger batch": (given(crout.solve), square, (2, 1, 3, 1)),
        "solve_ex": (lambda a, b: crout.solve_ex(a, b, **options)[0], square, sides),
        "solve transposed": (given(crout.solve, transposed=True), square, sides),
        "solve pos": (on_definite(crout.solve, assume_a="pos"), square, sides),
        "solve her": (given(crout.solve, assume_a="her"), square, sides),
        "solve lower triangular": (given(crout.solve, assume_a="lower triangular"), square, sides),
        "inv": (given(crout.inv), square),
        "inv pos": (on_definite(crout.inv, assume_a="pos", lower=True), square),
        "det": (given(crout.det), square),
        "det pos": (on_definite(crout.det, assume_a="pos"), square),
        "slogdet": (given(crout.slogdet), square),
        "slogdet pos": (on_definite(crout.slogdet, assume_a="pos"), square),
        "solve_triangular": (given(crout.solve_triangular), square, sides),
        "solve_triangular T": (given(crout.solve_triangular, "T", True, True), square, sides),
        "inv_triangular": (given(crout.inv_triangular, True), square),
        **{f"lu_factor {s}": (lambda a: crout.lu_factor(a.flip(-2), **options)[0], s) for s in (square, tall, wide)},
        **{
            f"lu_solve {trans}": (
                lambda a, b, trans=trans: crout.lu_solve((a, a.new_tensor([2, 2, 2], dtype=torch.int32)), b, trans),
                square,
                sides,
            )
            for trans in "NTC"
        },
        "cholesky": (on_definite(crout.cholesky), square),
        "cho_factor": (lambda a: crout.cho_factor(definite(a), **options)[0], square),
        "cho_solve": (lambda a, b: crout.cho_solve((a, False), b, **options), square, sides),
        "cho_inv": (lambda a: crout.cho_inv((a, True), **options), square),
        **{f"qr {shape}": (given(crout.qr), shape) for shape in (square, tall, wide)},
        "qr r": (given(crout.qr, "r"), tall),
        # PyTorch 2.9 can't compile a slice of any named tuple.
        "lstsq": (lambda a, b: tuple(crout.lstsq(a, b, **options))[:2], tall, (2, 4, 3)),
        "lstsq wide": (lambda a, b: crout.lstsq(a, b, **options).x, wide, (2,)),
        "lstsq of short rank": (lambda u, v, b: crout.lstsq(u @ v, b, 1e-8).x, (4, 2), (2, 3), (4, 1)),
        **{f"pinv {shape}": (given(crout.pinv), shape) for shape in (tall, wide)},
        "pinv of short rank": (lambda u, v: crout.pinv(u @ v, 1e-8), (4, 2), (2, 3)),
        "kept solve": (kept(given(crout.factor), "solve", "T"), square, sides),
        "kept inv": (kept(on_definite(crout.factor, assume_a="pos"), "inv"), square),
        "kept det": (kept(given(crout.factor), "det"), square),
        "kept slogdet": (kept(given(crout.factor_qr), "slogdet"), square),
        "kept tall solve": (kept(given(crout.factor_qr), "solve"), tall, (2, 4, 1)),
        "kept tall solve T": (kept(given(crout.factor_qr), "solve", "T"), tall, (2, 2, 1)),
    }


def operands_for(shapes, dtype, device):
    """Returns well-conditioned operands, which need row swaps once they are turned upside down."""
    generator = torch.Generator().manual_seed(len(shapes))
    made = [torch.randn(shape, dtype=dtype, generator=generator) for shape in shapes]
    return [(a + 4 * torch.eye(*a.shape[-2:]) if a.ndim > 1 else a).to(device).requires_grad_() for a in made]


def flat(result):
    return tuple(result) if isinstance(result, tuple) else (result,)
