package crout;

import java.lang.reflect.Array;
import java.util.Objects;

/** Converts between arrays of rows and flat arrays, of floats or doubles. */
final class Rows {
    private Rows() {}

    /** Returns the length that every row has. */
    static int width(Object[] rows) {
        Objects.requireNonNull(rows, "the array of rows is null");
        int width = 0;
        for (int i = 0; i < rows.length; i++) {
            if (rows[i] == null) {
                throw new NullPointerException("row " + i + " is null");
            }
            int length = Array.getLength(rows[i]);
            if (i > 0 && length != width) {
                throw new IllegalArgumentException("row " + i + " has " + length + " entries, but row 0 has " + width);
            }
            width = length;
        }
        return width;
    }

    static Matrix join(Object[] rows, Type type) {
        int width = width(rows);
        Matrix joined = Matrix.allocate(Device.CPU, type, rows.length, width, 1);
        for (int i = 0; i < rows.length; i++) {
            System.arraycopy(rows[i], 0, joined.storage().memory(), i * width, width);
        }
        return joined;
    }

    /** Fills the rows, which have one length, from the flat array. */
    static <T> T[] split(Object flat, T[] rows) {
        int width = width(rows);
        for (int i = 0; i < rows.length; i++) {
            System.arraycopy(flat, i * width, rows[i], 0, width);
        }
        return rows;
    }
}
