package crout;

/** A measure of a matrix's size. */
public enum Norm {
    /** The largest sum of magnitudes in a column. */
    ONE,
    /** The largest sum of magnitudes in a row. */
    INFINITY,
    /** The root of the sum of squared magnitudes. */
    FROBENIUS,
    /** The largest magnitude. */
    MAX;

    int code() {
        return ordinal() + 1;
    }
}
