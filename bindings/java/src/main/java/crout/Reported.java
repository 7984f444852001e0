package crout;

import java.util.List;

/** The determinants or condition numbers of a batch, with a report on each member. */
public final class Reported<T> {
    private final T value;
    private final List<Report> reports;

    Reported(T value, List<Report> reports) {
        this.value = value;
        this.reports = reports;
    }

    /** Returns the number of each member. One that pivot growth has spoilt may be NaN. */
    public T value() {
        return value;
    }

    /** Returns a report for each member. */
    public List<Report> reports() {
        return reports;
    }
}
