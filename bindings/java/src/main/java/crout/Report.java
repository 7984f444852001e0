package crout;

import java.nio.ByteBuffer;
import java.util.AbstractList;
import java.util.List;
import java.util.Objects;

/** The verdict on one matrix, and what checking found. What wasn't computed is NaN. */
public final class Report {
    private static final int SCALED = 1, MIXED = 2, GROWTH = 8, BY_QR = 16;

    /** The bytes of a crout_report. */
    private final ByteBuffer fields;

    private Report(ByteBuffer fields) {
        this.fields = fields;
    }

    /** Decodes each report only when it is asked for, since a batch may have millions. */
    static List<Report> decode(int[] records) {
        return new AbstractList<>() {
            @Override
            public Report get(int member) {
                return new Report(Call.bytes(records, Objects.checkIndex(member, size()), Native.REPORT_INTS));
            }

            @Override
            public int size() {
                return records.length / Native.REPORT_INTS;
            }
        };
    }

    /** Returns the verdict. */
    public Verdict verdict() {
        return Verdict.values()[fields.getInt(0)];
    }

    /** Tells whether rows or columns were scaled. */
    public boolean scaled() {
        return (fields.getInt(4) & SCALED) != 0;
    }

    /** Tells whether single-precision factors gave the answer. */
    public boolean mixed() {
        return (fields.getInt(4) & MIXED) != 0;
    }

    /** Tells whether pivot growth has spoilt the result, whose verdict is then {@link Verdict#NEARLY_SINGULAR}. */
    public boolean growth() {
        return (fields.getInt(4) & GROWTH) != 0;
    }

    /** Tells whether QR gave the answer, since pivot growth had spoilt LU's. */
    public boolean byQr() {
        return (fields.getInt(4) & BY_QR) != 0;
    }

    /** Returns the rank that least squares found, or -1. */
    public int rank() {
        return fields.getInt(44);
    }

    /** Returns, from least squares, the largest 2-norm of a column of B - A X. */
    public double residualNorm() {
        return fields.getDouble(48);
    }

    /** Returns the first zero pivot, or Cholesky's first that isn't positive, from 0; or -1. */
    public int pivot() {
        return (int)fields.getLong(8);
    }

    /** Returns the estimated reciprocal 1-norm condition number, after any scaling. */
    public double rcond() {
        return fields.getDouble(16);
    }

    /** Returns the componentwise backward error of a solution's worst column. */
    public double backwardError() {
        return fields.getDouble(24);
    }

    /** Returns the estimated relative error of a solution's worst column. */
    public double forwardError() {
        return fields.getDouble(32);
    }

    /** Returns the number of steps of iterative refinement. */
    public int refinementSteps() {
        return fields.getInt(40);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Report && fields.equals(((Report)other).fields);
    }

    @Override
    public int hashCode() {
        return fields.hashCode();
    }

    @Override
    public String toString() {
        return verdict() + (pivot() >= 0 ? " at pivot " + pivot() : "") + (growth() ? " by pivot growth" : "") +
            ", rcond " + rcond();
    }
}
