package crout;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;

/** Runs an exact determinant, and turns the library's integers into Java's. */
final class ExactDeterminants {
    private static final int LIMB_COUNT_OFFSET = 8;

    private ExactDeterminants() {}

    static BigInteger of(Engine engine, long[][] rows) {
        int width = Rows.width(rows);
        long[] flat = new long[Storage.arrayLength((long)rows.length * width)];
        for (int i = 0; i < rows.length; i++) {
            System.arraycopy(rows[i], 0, flat, i * width, width);
        }
        Call call = new Call(engine, Native.DETERMINANT_EXACT);
        call.add(Storage.of(LongBuffer.wrap(flat)), Type.LONG_CODE, Layout.byRows(rows.length, width, 1), Native.READ);
        return from(engine, call).get(0);
    }

    static List<BigInteger> from(Engine engine, Call call) {
        int[] records = call.writeInts(Native.INTEGER_INTS);
        int count = records.length / Native.INTEGER_INTS;
        call.runLeniently();
        try {
            return decode(engine, records, count);
        } finally {
            new Call(engine, Native.FREE_INTEGERS).addInts(records, Native.INTEGER_INTS, count, Native.READ).run();
        }
    }

    private static List<BigInteger> decode(Engine engine, int[] records, int count) {
        long total = 0;
        for (int member = 0; member < count; member++) {
            total += Call.bytes(records, member, Native.INTEGER_INTS).getLong(LIMB_COUNT_OFFSET);
        }
        long[] limbs = new long[Storage.arrayLength(total)];
        new Call(engine, Native.JOIN_LIMBS)
            .addInts(records, Native.INTEGER_INTS, count, Native.READ)
            .add(Storage.of(LongBuffer.wrap(limbs)), Type.LONG_CODE, Layout.byRows(limbs.length, 1, 1), Native.WRITTEN)
            .run();
        List<BigInteger> found = new ArrayList<>(count);
        for (int member = 0, first = 0; member < count; member++) {
            ByteBuffer record = Call.bytes(records, member, Native.INTEGER_INTS);
            int length = (int)record.getLong(LIMB_COUNT_OFFSET);
            ByteBuffer magnitude = ByteBuffer.allocate(length * Long.BYTES);
            for (int i = length - 1; i >= 0; i--) {
                magnitude.putLong(limbs[first + i]);
            }
            found.add(new BigInteger(record.getInt(0), magnitude.array()));
            first += length;
        }
        return List.copyOf(found);
    }
}
