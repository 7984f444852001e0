package crout;

import java.util.List;

/**
 * Operations through Cholesky's factor, on symmetric or Hermitian positive definite matrices. They take half the work
 * of {@link Engine}'s, and read only one triangle of A or of a factor.
 *
 * <p>They throw as an engine's solves do, determinants too, and also {@link NotPositiveDefiniteException}. The {@code
 * try} forms return a report on each member instead.
 */
public final class PositiveDefinite {
    private final Engine engine;
    private final int triangle;

    PositiveDefinite(Engine engine, Triangle triangle) {
        if (triangle.flags != Triangle.LOWER.flags && triangle.flags != Triangle.UPPER.flags) {
            throw new IllegalArgumentException("the triangle is " + triangle + ", but must be LOWER or UPPER");
        }
        this.engine = engine;
        this.triangle = triangle.flags;
    }

    /** Returns L with A = L L^H, or for the upper triangle U with A = U^H U, with zeros in the other triangle. */
    public Matrix cholesky(Matrix a) {
        return reading(Native.CHOLESKY, a).writeLike(a).run();
    }

    /** Writes that factor into a given matrix, which may be A. */
    public void cholesky(Matrix a, Matrix factor) {
        reading(Native.CHOLESKY, a).add("the factor", factor, Native.WRITTEN).run();
    }

    /** Returns that factor, and the verdicts. */
    public Result tryCholesky(Matrix a) {
        return reading(Native.CHOLESKY, a).writeLike(a).runReporting();
    }

    /** Returns X with A X = B, from what {@link #cholesky(Matrix)} made of A. */
    public Matrix choleskySolve(Matrix factor, Matrix b) {
        return calling(Native.CHOLESKY_SOLVE).read("the factor", factor).read("B", b).writeLike(b).run();
    }

    /** Returns the inverse of A, from what {@link #cholesky(Matrix)} made of it. */
    public Matrix choleskyInverse(Matrix factor) {
        return calling(Native.CHOLESKY_INVERT).read("the factor", factor).writeLike(factor).run();
    }

    /** Returns X with A X = B. */
    public Matrix solve(Matrix a, Matrix b) {
        return reading(Native.SOLVE, a).read("B", b).writeLike(b).run();
    }

    /** Sets X so that A X = B. */
    public void solve(Matrix a, Matrix b, Matrix x) {
        reading(Native.SOLVE, a).read("B", b).add("X", x, Native.WRITTEN).run();
    }

    /** Returns X with A X = B, and the verdicts. */
    public Result trySolve(Matrix a, Matrix b) {
        return reading(Native.SOLVE, a).read("B", b).writeLike(b).runReporting();
    }

    /** Returns the inverse of A, in both triangles. */
    public Matrix inverse(Matrix a) {
        return reading(Native.INVERT, a).writeLike(a).run();
    }

    /** Returns the inverse of A, and the verdicts. */
    public Result tryInverse(Matrix a) {
        return reading(Native.INVERT, a).writeLike(a).runReporting();
    }

    /** Returns the determinant of each member. */
    public List<Determinant> determinants(Matrix a) {
        return Determinant.strictlyFrom(reading(Native.DETERMINANT, a));
    }

    /** Returns the determinant of each member, with NaN for a bad one, and the verdicts. */
    public Reported<List<Determinant>> tryDeterminants(Matrix a) {
        return Determinant.reportedFrom(reading(Native.DETERMINANT, a));
    }

    /** Factors A once, for many solves. A bad matrix is reported here, and thrown by its uses. */
    public Factors factor(Matrix a) {
        return new Factors(engine, Native.FACTOR, triangle, a);
    }

    private Call calling(int operation) {
        return new Call(engine, operation).flags(triangle);
    }

    private Call reading(int operation, Matrix a) {
        return calling(operation).read("A", a);
    }
}
