package crout;

/** What was found of one matrix. A bad one never spoils the rest of its batch. */
public enum Verdict {
    /** Nothing is wrong. */
    OK,
    /** A pivot is exactly zero. The solution or inverse is NaN. */
    SINGULAR,
    /** Singular to working precision, or spoilt by pivot growth. The result can't be trusted. */
    NEARLY_SINGULAR,
    /** NaN or an infinity was met or produced. */
    NOT_FINITE,
    /** A pivot of Cholesky's is zero or negative. The result is NaN. */
    NOT_POSITIVE_DEFINITE,
    /** The rank is short. Under checking the result is the one of least norm, and otherwise it is NaN. */
    RANK_DEFICIENT
}
