package crout;

/** A matrix is singular. */
public class SingularMatrixException extends CroutException {
    private static final long serialVersionUID = 1;

    SingularMatrixException(String message) {
        super(message, null);
    }
}
