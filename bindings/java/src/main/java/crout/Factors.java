package crout;

import java.util.List;

/**
 * The factors of a matrix or a batch, kept outside the Java heap on the device that made them. Using them never
 * changes them, so threads may share them. Methods throw and report as those of {@link Engine} do.
 */
public final class Factors implements AutoCloseable {
    private final Engine engine;
    private final Type type;
    private final int rows, columns, count;
    private final Device resultDevice;
    private final long handle;
    private final Resource resource;
    private final List<Report> reports;

    /** The triangle is 0 for a general matrix. */
    Factors(Engine engine, int operation, int triangle, Matrix a) {
        Call call = new Call(engine, operation).flags(triangle).read("A", a);
        this.reports = call.runReporting().reports();
        long made = call.handle();
        this.handle = made;
        this.resource = new Resource("the factors have been closed",
                                     () -> new Call(Engine.DEFAULT, Native.FREE_FACTORS).handle(made).run());
        this.engine = engine;
        this.type = a.type();
        this.rows = a.rows();
        this.columns = a.columns();
        this.count = a.count();
        this.resultDevice = a.device();
    }

    /** Returns what factoring found of each member. */
    public List<Report> reports() {
        return reports;
    }

    /** Returns X with A X = B. */
    public Matrix solve(Matrix b) {
        return solve(Transpose.NONE, b);
    }

    /** Returns the solution with A or its transpose or adjoint. */
    public Matrix solve(Transpose transpose, Matrix b) {
        return solvingAnew(transpose, b).run();
    }

    /** Sets X to the solution with A or its transpose or adjoint. X may be B. */
    public void solve(Transpose transpose, Matrix b, Matrix x) {
        solving(transpose, b).add("X", x, Native.WRITTEN).run();
    }

    /** Returns the solution with A or its transpose or adjoint, and the verdicts. */
    public Result trySolve(Transpose transpose, Matrix b) {
        return solvingAnew(transpose, b).runReporting();
    }

    /** Returns the inverse of A. */
    public Matrix inverse() {
        return calling(Native.FACTORS_INVERT).writeNew(type, columns, rows).run();
    }

    /** Returns the inverse of A, and the verdicts. */
    public Result tryInverse() {
        return calling(Native.FACTORS_INVERT).writeNew(type, columns, rows).runReporting();
    }

    /** Returns the determinant of each member. */
    public List<Determinant> determinants() {
        return Determinant.from(calling(Native.FACTORS_DETERMINANT));
    }

    /** Returns the determinant of each member, and the verdicts. */
    public Reported<List<Determinant>> tryDeterminants() {
        return Determinant.reportedFrom(calling(Native.FACTORS_DETERMINANT));
    }

    /** Frees the factors, once the calls that are using them have returned. */
    @Override
    public void close() {
        resource.close();
    }

    private Call solving(Transpose transpose, Matrix b) {
        return calling(Native.FACTORS_SOLVE).flags(transpose.flags).read("B", b);
    }

    private Call solvingAnew(Transpose transpose, Matrix b) {
        Call call = solving(transpose, b);
        int height = rows == columns ? b.rows() : transpose == Transpose.NONE ? columns : rows;
        return call.writeNew(b.type(), height, b.columns());
    }

    private Call calling(int operation) {
        return new Call(engine, operation).handle(handle).using(resource, count, resultDevice);
    }
}
