package crout;

/** A matrix is singular to working precision. {@link Engine#trySolve} and its like return the doubtful result. */
public final class NearlySingularMatrixException extends SingularMatrixException {
    private static final long serialVersionUID = 1;

    NearlySingularMatrixException(String message) {
        super(message);
    }
}
