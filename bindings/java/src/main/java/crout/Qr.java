package crout;

import java.util.List;

/** The factors of A = Q R, for a matrix of any shape or a batch. Q is kept as Householder reflectors. */
public final class Qr implements AutoCloseable {
    private final Engine engine;
    private final Matrix packed, tau;
    private final List<Report> reports;

    Qr(Engine engine, Matrix a) {
        Call call = new Call(engine, Native.QR).read("A", a).writeLike(a);
        this.engine = engine;
        this.packed = call.output();
        this.tau = call.writeNew(a.type(), Math.min(a.rows(), a.columns()), 1).output();
        this.reports = call.runReporting().reports();
    }

    /** Returns LAPACK's packed form: R on and above the diagonal, and the reflectors' vectors below it. */
    public Matrix packed() {
        return packed;
    }

    /** Returns the reflectors' scalars, in a column. */
    public Matrix tau() {
        return tau;
    }

    /** Returns a report for each member. Only NaN and infinities give a bad verdict. */
    public List<Report> reports() {
        return reports;
    }

    /** Returns R, which has as many rows as the shorter side of A. */
    public Matrix r() {
        Matrix r = packed.block(0, 0, tau.rows(), packed.columns()).copy(packed.device(), packed.type());
        return new Call(engine, Native.ZERO_BELOW).add("R", r, Native.READ | Native.WRITTEN).run();
    }

    /** Returns the thin Q, which has as many columns as the shorter side of A. */
    public Matrix q() {
        return reading(Native.QR_FORM).writeNew(packed.type(), packed.rows(), tau.rows()).run();
    }

    /** Returns the square Q. */
    public Matrix fullQ() {
        return reading(Native.QR_FORM).writeNew(packed.type(), packed.rows(), packed.rows()).run();
    }

    /** Returns the square Q, or its transpose or adjoint, times B, without forming it. */
    public Matrix apply(Transpose transpose, Matrix b) {
        return reading(Native.QR_APPLY).flags(transpose.flags).read("B", b).writeLike(b).run();
    }

    /** Closes the packed factors and the scalars. */
    @Override
    public void close() {
        packed.close();
        tau.close();
    }

    private Call reading(int operation) {
        return new Call(engine, operation).read("the factors", packed).read("tau", tau);
    }
}
