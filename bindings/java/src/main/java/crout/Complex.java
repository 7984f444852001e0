package crout;

/** A complex number: an entry, a factor or a determinant. */
public final class Complex {
    static final Complex ZERO = of(0), ONE = of(1);

    private final double real, imaginary;

    private Complex(double real, double imaginary) {
        this.real = real;
        this.imaginary = imaginary;
    }

    /** Returns a real number. */
    public static Complex of(double real) {
        return new Complex(real, 0);
    }

    /** Returns the number with these parts. */
    public static Complex of(double real, double imaginary) {
        return new Complex(real, imaginary);
    }

    /** Returns the real part. */
    public double real() {
        return real;
    }

    /** Returns the imaginary part. */
    public double imaginary() {
        return imaginary;
    }

    /** Compares the parts as {@link Double#equals} does. */
    @Override
    public boolean equals(Object other) {
        return other instanceof Complex && Double.compare(real, ((Complex)other).real) == 0 &&
            Double.compare(imaginary, ((Complex)other).imaginary) == 0;
    }

    @Override
    public int hashCode() {
        return 31 * Double.hashCode(real) + Double.hashCode(imaginary);
    }

    @Override
    public String toString() {
        return real + (imaginary < 0 ? "-" : "+") + Math.abs(imaginary) + "i";
    }
}
