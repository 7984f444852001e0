package crout;

/** The system that factors of A are used to solve. */
public enum Transpose {
    /** With A itself. */
    NONE(0),
    /** With A's transpose. */
    TRANSPOSE(16),
    /** With A's conjugate transpose. */
    ADJOINT(16 | 32);

    final int flags;

    Transpose(int flags) {
        this.flags = flags;
    }
}
