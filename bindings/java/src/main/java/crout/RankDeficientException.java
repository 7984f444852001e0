package crout;

/** A matrix is short of rank, and checking, which would have found the result of least norm, is off. */
public class RankDeficientException extends CroutException {
    private static final long serialVersionUID = 1;

    RankDeficientException(String message) {
        super(message, null);
    }
}
