package crout;

import java.util.List;

/** A solution, an inverse or a factor, with a report on each member of its batch. */
public final class Result implements AutoCloseable {
    private final Matrix value;
    private final List<Report> reports;

    Result(Matrix value, List<Report> reports) {
        this.value = value;
        this.reports = reports;
    }

    /** Returns the matrix. The members that a singular, indefinite or non-finite matrix gave are NaN. */
    public Matrix value() {
        return value;
    }

    /** Returns a report for each member. */
    public List<Report> reports() {
        return reports;
    }

    /** Tells whether every verdict is {@link Verdict#OK}. */
    public boolean isOk() {
        return reports.stream().allMatch(report -> report.verdict() == Verdict.OK);
    }

    /** Closes the value. */
    @Override
    public void close() {
        value.close();
    }
}
