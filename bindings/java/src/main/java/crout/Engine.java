package crout;

import java.math.BigInteger;
import java.util.List;
import java.util.Objects;

/**
 * Every operation on {@link Matrix}, under a choice of settings. An engine is immutable and holds no resources.
 *
 * <p>The matrices of a call have one type. A result is on the GPU if an input is, and otherwise in a new array. Inputs
 * are never changed, but a given output may be the very same matrix as an input, except in a product.
 *
 * <p>Solves and inverses throw {@link SingularMatrixException}, {@link NearlySingularMatrixException} or {@link
 * NotFiniteException} if any member of a batch is bad. Their {@code try} forms return a report on each instead.
 * Determinants and condition numbers throw only the second, and only if pivot growth has spoilt one.
 */
public final class Engine {
    // Places in the settings, which are in the order of crout_setting.
    private static final int DEVICE = 0, STRICT = 1, CHECK = 2, MIXED = 3, GPU_MEMORY = 5;
    private static final long FASTEST_DEVICE = -2, CHECK_HOST_DATA = -1;
    private static final double DEFAULT_RCOND = -1;

    /** Works on host matrices wherever that is faster, copies counted, and checks them but not those on a GPU. */
    public static final Engine DEFAULT =
        new Engine(new long[] {FASTEST_DEVICE, 0, CHECK_HOST_DATA, 0, 0, 0}, DEFAULT_RCOND);

    private final long[] settings;
    private final double rcond;

    private Engine(long[] settings, double rcond) {
        this.settings = settings;
        this.rcond = rcond;
    }

    /** Returns an engine that works on this device alone. It never falls back to another. */
    public Engine withDevice(Device device) {
        return with(DEVICE, device.number());
    }

    /** Returns an engine that always or never scales, estimates the condition and refines. */
    public Engine withCheck(boolean check) {
        return with(CHECK, check ? 1 : 0);
    }

    /** Returns an engine whose double-precision solves try single-precision factors first. */
    public Engine withMixedPrecision(boolean mixed) {
        return with(MIXED, mixed ? 1 : 0);
    }

    /** Returns an engine whose products keep to IEEE multiply-adds. */
    public Engine withStrictProducts(boolean strict) {
        return with(STRICT, strict ? 1 : 0);
    }

    /** Returns an engine that holds at most this much working memory on a GPU for each thread; 0 is no limit. */
    public Engine withGpuMemory(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("the limit is " + bytes + " bytes, but can't be negative");
        }
        return with(GPU_MEMORY, bytes);
    }

    /**
     * Returns an engine for which a rank counts the pivots of a pivoted QR that exceed this share of the largest. By
     * default the columns are scaled first, and the share is 16 to 100 machine epsilons.
     */
    public Engine withRcond(double share) {
        if (!(share >= 0 && share < 1)) {
            throw new IllegalArgumentException("rcond is " + share + ", but must be from 0 to below 1");
        }
        return new Engine(settings, share);
    }

    /** Returns A + B. */
    public Matrix add(Matrix a, Matrix b) {
        return reading(Native.ADD, a, b).factors(Complex.ONE, Complex.ONE).writeLike(a).run();
    }

    /** Sets C to alpha A + beta B. An operand whose factor is 0 is not read. */
    public void add(Complex alpha, Matrix a, Complex beta, Matrix b, Matrix c) {
        reading(Native.ADD, a, b).factors(alpha, beta).add("C", c, Native.WRITTEN).run();
    }

    /** Returns A B. */
    public Matrix multiply(Matrix a, Matrix b) {
        return reading(Native.MULTIPLY, a, b).writeNew(a.type(), a.rows(), b.columns()).run();
    }

    /** Sets C to alpha A B + beta C. If beta is 0, C is not read. */
    public void multiply(Complex alpha, Matrix a, Matrix b, Complex beta, Matrix c) {
        int role = beta.equals(Complex.ZERO) ? Native.WRITTEN : Native.READ | Native.WRITTEN;
        reading(Native.MULTIPLY, a, b).factors(alpha, beta).add("C", c, role).run();
    }

    /** Returns A times its adjoint, exactly Hermitian, in about half the time of that product. */
    public Matrix gram(Matrix a) {
        return reading(Native.GRAM, a).writeNew(a.type(), a.rows(), a.rows()).run();
    }

    /** Returns the operations on positive definite matrices that are given by that triangle. */
    public PositiveDefinite positiveDefinite(Triangle triangle) {
        return new PositiveDefinite(this, triangle);
    }

    /** Returns X with A X = B. */
    public Matrix solve(Matrix a, Matrix b) {
        return reading(Native.SOLVE, a, b).writeLike(b).run();
    }

    /** Sets X so that A X = B. */
    public void solve(Matrix a, Matrix b, Matrix x) {
        reading(Native.SOLVE, a, b).add("X", x, Native.WRITTEN).run();
    }

    /** Returns X with A X = B, and the verdicts. */
    public Result trySolve(Matrix a, Matrix b) {
        return reading(Native.SOLVE, a, b).writeLike(b).runReporting();
    }

    /** Returns the inverse of A. */
    public Matrix inverse(Matrix a) {
        return reading(Native.INVERT, a).writeLike(a).run();
    }

    /** Sets X to the inverse of A. */
    public void inverse(Matrix a, Matrix x) {
        reading(Native.INVERT, a).add("X", x, Native.WRITTEN).run();
    }

    /** Returns the inverse of A, and the verdicts. */
    public Result tryInverse(Matrix a) {
        return reading(Native.INVERT, a).writeLike(a).runReporting();
    }

    /** Returns X with T X = B, where T is that triangle of A. */
    public Matrix solveTriangular(Triangle triangle, Matrix a, Matrix b) {
        return reading(Native.SOLVE_TRIANGULAR, a, b).flags(triangle.flags).writeLike(b).run();
    }

    /** Sets X so that T X = B, where T is that triangle of A. */
    public void solveTriangular(Triangle triangle, Matrix a, Matrix b, Matrix x) {
        reading(Native.SOLVE_TRIANGULAR, a, b).flags(triangle.flags).add("X", x, Native.WRITTEN).run();
    }

    /** Returns X with T X = B, where T is that triangle of A, and the verdicts. */
    public Result trySolveTriangular(Triangle triangle, Matrix a, Matrix b) {
        return reading(Native.SOLVE_TRIANGULAR, a, b).flags(triangle.flags).writeLike(b).runReporting();
    }

    /** Returns the inverse of that triangle of A, with zeros in the other. */
    public Matrix inverseTriangular(Triangle triangle, Matrix a) {
        return reading(Native.INVERT_TRIANGULAR, a).flags(triangle.flags).writeLike(a).run();
    }

    /** Returns the packed factors and pivots of P A = L U, for any shape. A bad matrix is reported, not thrown. */
    public Lu lu(Matrix a) {
        Call call = reading(Native.LU, a).writeLike(a);
        int[] pivots = call.writeInts(Math.min(a.rows(), a.columns()));
        return new Lu(this, call.runReporting(), pivots);
    }

    /** Factors a square matrix once, for many solves. A bad matrix is reported here, and thrown by its uses. */
    public Factors factor(Matrix a) {
        return new Factors(this, Native.FACTOR, 0, a);
    }

    /** Returns the factors of A = Q R, for any shape. A bad matrix is reported, not thrown. */
    public Qr qr(Matrix a) {
        return new Qr(this, a);
    }

    /** Factors by QR, which pivot growth can't spoil. A tall matrix must have full rank, and gives least squares. */
    public Factors factorByQr(Matrix a) {
        return new Factors(this, Native.FACTOR_BY_QR, 0, a);
    }

    /**
     * Returns the X of least norm among those that minimise the 2-norms of the columns of B - A X, for any shape and
     * rank. Only with checking turned off does a short rank throw {@link RankDeficientException}.
     */
    public Matrix leastSquares(Matrix a, Matrix b) {
        return findingRanks().fitting(a, b).run();
    }

    /** Returns that X, and the verdicts with the ranks. Without checking, as on a GPU, a short rank gives NaN. */
    public Result tryLeastSquares(Matrix a, Matrix b) {
        return fitting(a, b).runReporting();
    }

    /** Returns the pseudo-inverse of A. It throws as {@link #leastSquares} does. */
    public Matrix pseudoInverse(Matrix a) {
        return findingRanks().pseudoInverting(a).run();
    }

    /** Returns the pseudo-inverse of A, and the verdicts as {@link #tryLeastSquares} does. */
    public Result tryPseudoInverse(Matrix a) {
        return pseudoInverting(a).runReporting();
    }

    /** Returns the determinant of each member. */
    public List<Determinant> determinants(Matrix a) {
        return Determinant.from(reading(Native.DETERMINANT, a));
    }

    /** Returns the determinant of each member, and the verdicts. */
    public Reported<List<Determinant>> tryDeterminants(Matrix a) {
        return Determinant.reportedFrom(reading(Native.DETERMINANT, a));
    }

    /** Returns the exact determinant of an array of rows. */
    public BigInteger determinantExact(long[][] a) {
        return ExactDeterminants.of(this, a);
    }

    /** Returns the exact determinant of each member, whose entries must be whole and fit a long. */
    public List<BigInteger> determinantsExact(Matrix a) {
        return ExactDeterminants.from(this, reading(Native.DETERMINANT_EXACT, a));
    }

    /** Returns an estimate of each member's reciprocal 1-norm condition number: 0 if it is singular. */
    public double[] rconds(Matrix a) {
        Matrix found = numbersFor(a);
        reading(Native.RCOND, a).add("the result", found, Native.WRITTEN).runThrowingGrowth();
        return found.toFlatDoubles();
    }

    /** Returns what {@link #rconds} does, and the verdicts. */
    public Reported<double[]> tryRconds(Matrix a) {
        Result found = reading(Native.RCOND, a).add("the result", numbersFor(a), Native.WRITTEN).runReporting();
        return new Reported<>(found.value().toFlatDoubles(), found.reports());
    }

    /** Returns a norm of each member. */
    public double[] norms(Norm norm, Matrix a) {
        Call call = reading(Native.NORM, a).flags(norm.code());
        return call.add("the result", numbersFor(a), Native.WRITTEN).runLeniently().toFlatDoubles();
    }

    long[] settings() {
        return settings;
    }

    private Engine with(int setting, long value) {
        long[] changed = settings.clone();
        changed[setting] = value;
        return new Engine(changed, rcond);
    }

    /** Every call waits for its verdicts anyway, so the rank is found on a GPU too. */
    private Engine findingRanks() {
        return settings[CHECK] == CHECK_HOST_DATA ? withCheck(true) : this;
    }

    private Call fitting(Matrix a, Matrix b) {
        Call call = reading(Native.LEAST_SQUARES, a, b).factors(Complex.of(rcond), Complex.ZERO);
        return call.writeNew(a.type(), a.columns(), b.columns());
    }

    private Call pseudoInverting(Matrix a) {
        Call call = reading(Native.PSEUDO_INVERT, a).factors(Complex.of(rcond), Complex.ZERO);
        return call.writeNew(a.type(), a.columns(), a.rows());
    }

    private Call reading(int operation, Matrix a) {
        return new Call(this, operation).read("A", a);
    }

    private Call reading(int operation, Matrix a, Matrix b) {
        return reading(operation, a).read("B", b);
    }

    /** Makes a host matrix for one real number for each member of A. */
    private static Matrix numbersFor(Matrix a) {
        return Matrix.allocate(Device.CPU, Objects.requireNonNull(a, "A is null").type().real(), 1, 1, a.count());
    }
}
