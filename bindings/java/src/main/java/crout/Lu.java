package crout;

import java.util.List;

/** P A = L U with partial pivoting, in LAPACK's packed form. Only factors on a GPU need closing. */
public final class Lu implements AutoCloseable {
    private final Engine engine;
    private final Result factors;
    private final int[] pivots;

    Lu(Engine engine, Result factors, int[] pivots) {
        this.engine = engine;
        this.factors = factors;
        this.pivots = pivots;
    }

    /** Returns U, with L below the diagonal and L's diagonal of ones left out. It is whole also if A is singular. */
    public Matrix packed() {
        return factors.value();
    }

    /**
     * Returns the row swaps: row i was swapped with row {@code pivots[i]}, counted from 0. There are as many as the
     * smaller of A's sizes, for one member after another.
     */
    public int[] pivots() {
        return pivots.clone();
    }

    /** Returns a report for each member. */
    public List<Report> reports() {
        return factors.reports();
    }

    /** Returns X with A X = B. Throws {@link SingularMatrixException} or {@link NotFiniteException}. */
    public Matrix solve(Matrix b) {
        return solve(Transpose.NONE, b);
    }

    /** Solves as {@link #solve(Matrix)} does, with A or its transpose or adjoint. */
    public Matrix solve(Transpose transpose, Matrix b) {
        Matrix lu = packed();
        Call call = new Call(engine, Native.LU_SOLVE).flags(transpose.flags).read("LU", lu);
        call.addInts(pivots, Math.min(lu.rows(), lu.columns()), lu.count(), Native.READ);
        return call.read("B", b).writeLike(b).run();
    }

    /** Closes the packed factors. */
    @Override
    public void close() {
        factors.close();
    }
}
