package crout;

/** There is not enough memory outside the Java heap, or on a GPU. */
public final class NoMemoryException extends CroutException {
    private static final long serialVersionUID = 1;

    NoMemoryException(String message) {
        super(message, null);
    }
}
