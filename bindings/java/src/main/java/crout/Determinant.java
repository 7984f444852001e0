package crout;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A determinant as mantissa times 2 to the exponent, which never overflows. That of a non-finite matrix is NaN. */
public final class Determinant {
    /** Past this power of two, every mantissa gives 0 or an infinity. */
    private static final int MAX_SHIFT = 4096;

    private final Complex mantissa;
    private final long exponent;

    /** Decodes a crout_determinant. */
    private Determinant(ByteBuffer fields) {
        mantissa = Complex.of(fields.getDouble(0), fields.getDouble(8));
        exponent = fields.getLong(16);
    }

    /** Adds the output to a call that has its input, and runs it. Throws for pivot growth. */
    static List<Determinant> from(Call call) {
        int[] records = call.writeInts(Native.DETERMINANT_INTS);
        call.runThrowingGrowth();
        return decode(records);
    }

    /** Does what {@link #from} does, but throws for any bad matrix. */
    static List<Determinant> strictlyFrom(Call call) {
        int[] records = call.writeInts(Native.DETERMINANT_INTS);
        call.run();
        return decode(records);
    }

    /** Does what {@link #from} does, but reports pivot growth instead. */
    static Reported<List<Determinant>> reportedFrom(Call call) {
        int[] records = call.writeInts(Native.DETERMINANT_INTS);
        List<Report> reports = call.runReporting().reports();
        return new Reported<>(decode(records), reports);
    }

    private static List<Determinant> decode(int[] records) {
        List<Determinant> all = new ArrayList<>();
        for (int member = 0; member < records.length / Native.DETERMINANT_INTS; member++) {
            all.add(new Determinant(Call.bytes(records, member, Native.DETERMINANT_INTS)));
        }
        return Collections.unmodifiableList(all);
    }

    /** Returns the mantissa: 0, NaN, or a number whose larger part is from 0.5 up to 1. */
    public Complex mantissa() {
        return mantissa;
    }

    /** Returns the power of two. */
    public long exponent() {
        return exponent;
    }

    /** Returns the determinant itself, which may overflow to an infinity or underflow to 0. */
    public Complex value() {
        int shift = (int)Math.max(-MAX_SHIFT, Math.min(exponent, MAX_SHIFT));
        return Complex.of(Math.scalb(mantissa.real(), shift), Math.scalb(mantissa.imaginary(), shift));
    }

    /** Returns the determinant over its magnitude, or 0. */
    public Complex sign() {
        double magnitude = magnitudeOfMantissa();
        return magnitude == 0 ? Complex.ZERO
                              : Complex.of(mantissa.real() / magnitude, mantissa.imaginary() / magnitude);
    }

    /** Returns the natural logarithm of the magnitude. */
    public double logMagnitude() {
        return Math.log(magnitudeOfMantissa()) + exponent * Math.log(2);
    }

    private double magnitudeOfMantissa() {
        return Math.hypot(mantissa.real(), mantissa.imaginary());
    }

    @Override
    public String toString() {
        return "(" + mantissa + ") * 2^" + exponent;
    }
}
