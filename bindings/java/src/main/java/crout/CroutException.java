package crout;

/** A bad matrix or a failure, with the library's message. */
public class CroutException extends RuntimeException {
    private static final long serialVersionUID = 1;

    CroutException(String message, Throwable cause) {
        super(message, cause);
    }
}
