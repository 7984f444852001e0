package crout;

/** NaN or an infinity was met or produced. */
public final class NotFiniteException extends CroutException {
    private static final long serialVersionUID = 1;

    NotFiniteException(String message) {
        super(message, null);
    }
}
