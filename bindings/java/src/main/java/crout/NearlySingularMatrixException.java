package crout;

/**
 * A matrix is singular to working precision, or pivot growth has spoilt a result. {@link Engine#trySolve} and its like
 * return the doubtful result.
 */
public final class NearlySingularMatrixException extends SingularMatrixException {
    private static final long serialVersionUID = 1;

    NearlySingularMatrixException(String message) {
        super(message);
    }
}
