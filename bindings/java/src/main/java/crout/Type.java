package crout;

/** The type of a matrix's entries. A complex entry is two numbers in a row, its real part first. */
public enum Type {
    /** Single precision. */
    FLOAT,
    /** Double precision. */
    DOUBLE,
    /** Complex, with float parts. */
    COMPLEX_FLOAT,
    /** Complex, with double parts. */
    COMPLEX_DOUBLE;

    /** The crout_type of ints, and of longs. The codes of the types above are 1 to 4. */
    static final int INT_CODE = 5, LONG_CODE = 6;

    /** Tells whether entries have imaginary parts. */
    public boolean isComplex() {
        return this == COMPLEX_FLOAT || this == COMPLEX_DOUBLE;
    }

    boolean isDouble() {
        return this == DOUBLE || this == COMPLEX_DOUBLE;
    }

    Type real() {
        return isDouble() ? DOUBLE : FLOAT;
    }

    int parts() {
        return isComplex() ? 2 : 1;
    }

    int code() {
        return ordinal() + 1;
    }

    static int bytes(int code) {
        if (code >= INT_CODE) {
            return code == INT_CODE ? Integer.BYTES : Long.BYTES;
        }
        Type type = values()[code - 1];
        return type.parts() * (type.isDouble() ? Double.BYTES : Float.BYTES);
    }
}
