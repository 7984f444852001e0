package crout;

/** The triangle of a square matrix that is used. The rest is never read. */
public enum Triangle {
    /** The diagonal and what is below it. */
    LOWER(1),
    /** The diagonal and what is above it. */
    UPPER(2),
    /** What is below the diagonal, which counts as ones. */
    UNIT_LOWER(1 | 4),
    /** What is above the diagonal, which counts as ones. */
    UNIT_UPPER(2 | 4);

    final int flags;

    Triangle(int flags) {
        this.flags = flags;
    }
}
