package crout;

/** A pivot of Cholesky's is zero or negative. */
public class NotPositiveDefiniteException extends CroutException {
    private static final long serialVersionUID = 1;

    NotPositiveDefiniteException(String message) {
        super(message, null);
    }
}
