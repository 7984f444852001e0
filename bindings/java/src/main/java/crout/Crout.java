package crout;

import java.math.BigInteger;
import java.util.Arrays;

/**
 * Linear algebra on arrays of rows, on the GPU where that is faster. Arguments are never changed.
 *
 * <pre>{@code double[][] x = Crout.solve(new double[][] {{1, 2}, {2, 1}}, new double[][] {{8, 7}, {7, 8}});}</pre>
 *
 * <p>Solves and inverses throw {@link SingularMatrixException}, {@link NearlySingularMatrixException} or {@link
 * NotFiniteException}. A determinant or rcond that pivot growth has spoilt throws the second of those. For batches,
 * complex types, settings and matrices that stay on a GPU, see {@link Engine}.
 */
public final class Crout {
    private static final Engine ENGINE = Engine.DEFAULT;
    private static final PositiveDefinite LOWER = ENGINE.positiveDefinite(Triangle.LOWER);

    private Crout() {}

    /** Returns X with A X = B. */
    public static double[][] solve(double[][] a, double[][] b) {
        return ENGINE.solve(Matrix.of(a), Matrix.of(b)).toDoubles();
    }

    /** Returns X with A X = B. */
    public static float[][] solve(float[][] a, float[][] b) {
        return ENGINE.solve(Matrix.of(a), Matrix.of(b)).toFloats();
    }

    /** Returns x with A x = b. */
    public static double[] solve(double[][] a, double[] b) {
        return ENGINE.solve(Matrix.of(a), Matrix.byRows(b, b.length, 1)).toFlatDoubles();
    }

    /** Returns x with A x = b. */
    public static float[] solve(float[][] a, float[] b) {
        return ENGINE.solve(Matrix.of(a), Matrix.byRows(b, b.length, 1)).toFlatFloats();
    }

    /** Returns X with T X = B, where T is that triangle of A. */
    public static double[][] solveTriangular(Triangle triangle, double[][] a, double[][] b) {
        return ENGINE.solveTriangular(triangle, Matrix.of(a), Matrix.of(b)).toDoubles();
    }

    /** Returns X with T X = B, where T is that triangle of A. */
    public static float[][] solveTriangular(Triangle triangle, float[][] a, float[][] b) {
        return ENGINE.solveTriangular(triangle, Matrix.of(a), Matrix.of(b)).toFloats();
    }

    /** Returns the inverse of A. */
    public static double[][] inverse(double[][] a) {
        return ENGINE.inverse(Matrix.of(a)).toDoubles();
    }

    /** Returns the inverse of A. */
    public static float[][] inverse(float[][] a) {
        return ENGINE.inverse(Matrix.of(a)).toFloats();
    }

    /** Returns the determinant of A. Where that overflows, {@link Engine#determinants} doesn't. */
    public static double determinant(double[][] a) {
        return ENGINE.determinants(Matrix.of(a)).get(0).value().real();
    }

    /** Returns the determinant of A. Where that overflows, {@link Engine#determinants} doesn't. */
    public static double determinant(float[][] a) {
        return ENGINE.determinants(Matrix.of(a)).get(0).value().real();
    }

    /** Returns the exact determinant of A. */
    public static BigInteger determinantExact(long[][] a) {
        return ENGINE.determinantExact(a);
    }

    /** Returns the exact determinant of A. */
    public static BigInteger determinantExact(int[][] a) {
        Rows.width(a);
        return determinantExact(
            Arrays.stream(a).map(row -> Arrays.stream(row).asLongStream().toArray()).toArray(long[][] ::new));
    }

    /** Returns the exact determinant of A, whose entries must be whole and fit a long. */
    public static BigInteger determinantExact(double[][] a) {
        return ENGINE.determinantsExact(Matrix.of(a)).get(0);
    }

    /** Returns an estimate of A's reciprocal 1-norm condition number: 0 if it is singular. */
    public static double rcond(double[][] a) {
        return ENGINE.rconds(Matrix.of(a))[0];
    }

    /** Returns an estimate of A's reciprocal 1-norm condition number: 0 if it is singular. */
    public static double rcond(float[][] a) {
        return ENGINE.rconds(Matrix.of(a))[0];
    }

    /** Returns A B. */
    public static double[][] multiply(double[][] a, double[][] b) {
        return ENGINE.multiply(Matrix.of(a), Matrix.of(b)).toDoubles();
    }

    /** Returns A B. */
    public static float[][] multiply(float[][] a, float[][] b) {
        return ENGINE.multiply(Matrix.of(a), Matrix.of(b)).toFloats();
    }

    /** Returns A + B. */
    public static double[][] add(double[][] a, double[][] b) {
        return ENGINE.add(Matrix.of(a), Matrix.of(b)).toDoubles();
    }

    /** Returns A + B. */
    public static float[][] add(float[][] a, float[][] b) {
        return ENGINE.add(Matrix.of(a), Matrix.of(b)).toFloats();
    }

    /** Returns the factors of P A = L U, for any shape, and also if A is singular. */
    public static Lu lu(double[][] a) {
        return ENGINE.lu(Matrix.of(a));
    }

    /** Returns the factors of P A = L U, for any shape, and also if A is singular. */
    public static Lu lu(float[][] a) {
        return ENGINE.lu(Matrix.of(a));
    }

    /** Returns the X of least norm among those that minimise the columns of B - A X, for any shape and rank. */
    public static double[][] leastSquares(double[][] a, double[][] b) {
        return ENGINE.leastSquares(Matrix.of(a), Matrix.of(b)).toDoubles();
    }

    /** Returns the x of least norm among those that minimise the 2-norm of b - A x, for any shape and rank. */
    public static double[] leastSquares(double[][] a, double[] b) {
        return ENGINE.leastSquares(Matrix.of(a), Matrix.byRows(b, b.length, 1)).toFlatDoubles();
    }

    /** Returns the X of least norm among those that minimise the columns of B - A X, for any shape and rank. */
    public static float[][] leastSquares(float[][] a, float[][] b) {
        return ENGINE.leastSquares(Matrix.of(a), Matrix.of(b)).toFloats();
    }

    /** Returns the x of least norm among those that minimise the 2-norm of b - A x, for any shape and rank. */
    public static float[] leastSquares(float[][] a, float[] b) {
        return ENGINE.leastSquares(Matrix.of(a), Matrix.byRows(b, b.length, 1)).toFlatFloats();
    }

    /** Returns the pseudo-inverse of A. */
    public static double[][] pseudoInverse(double[][] a) {
        return ENGINE.pseudoInverse(Matrix.of(a)).toDoubles();
    }

    /** Returns the pseudo-inverse of A. */
    public static float[][] pseudoInverse(float[][] a) {
        return ENGINE.pseudoInverse(Matrix.of(a)).toFloats();
    }

    /** Returns the factors of A = Q R, for any shape. */
    public static Qr qr(double[][] a) {
        return ENGINE.qr(Matrix.of(a));
    }

    /** Returns the factors of A = Q R, for any shape. */
    public static Qr qr(float[][] a) {
        return ENGINE.qr(Matrix.of(a));
    }

    /** Returns L with A = L L^T, from A's lower triangle. Throws {@link NotPositiveDefiniteException}. */
    public static double[][] cholesky(double[][] a) {
        return LOWER.cholesky(Matrix.of(a)).toDoubles();
    }

    /** Returns L with A = L L^T, from A's lower triangle. Throws {@link NotPositiveDefiniteException}. */
    public static float[][] cholesky(float[][] a) {
        return LOWER.cholesky(Matrix.of(a)).toFloats();
    }

    /** Returns X with A X = B, from the lower triangle of a positive definite A. */
    public static double[][] solvePositiveDefinite(double[][] a, double[][] b) {
        return LOWER.solve(Matrix.of(a), Matrix.of(b)).toDoubles();
    }

    /** Returns x with A x = b, from the lower triangle of a positive definite A. */
    public static double[] solvePositiveDefinite(double[][] a, double[] b) {
        return LOWER.solve(Matrix.of(a), Matrix.byRows(b, b.length, 1)).toFlatDoubles();
    }

    /** Returns X with A X = B, from the lower triangle of a positive definite A. */
    public static float[][] solvePositiveDefinite(float[][] a, float[][] b) {
        return LOWER.solve(Matrix.of(a), Matrix.of(b)).toFloats();
    }

    /** Returns x with A x = b, from the lower triangle of a positive definite A. */
    public static float[] solvePositiveDefinite(float[][] a, float[] b) {
        return LOWER.solve(Matrix.of(a), Matrix.byRows(b, b.length, 1)).toFlatFloats();
    }

    /** Gives back the working memory that this thread's calls have kept for reuse. A thread's end does so too. */
    public static void trim() {
        new Call(ENGINE, Native.TRIM).run();
    }
}
