package crout.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import crout.Device;
import crout.Engine;
import crout.Matrix;
import crout.Type;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.provider.Arguments;

/** Matrices in every kind of memory, and a product in plain Java to judge results by. */
final class Examples {
    static final double[][] GOOD = {{1, 2}, {2, 1}}, SINGULAR = {{1, 2}, {2, 4}};

    /** Where matrices are kept and worked on. */
    enum Place {
        ARRAY,
        BUFFER,
        ARRAY_THROUGH_GPU,
        GPU;

        boolean needsGpu() {
            return this == ARRAY_THROUGH_GPU || this == GPU;
        }

        Engine engine() {
            return Engine.DEFAULT.withDevice(needsGpu() ? Device.preferred() : Device.CPU);
        }

        Device device() {
            return this == GPU ? Device.preferred() : Device.CPU;
        }

        Matrix put(Matrix source, Type type) {
            if (this != BUFFER) {
                return source.copy(device(), type);
            }
            ByteBuffer bytes = direct(16 * source.rows() * source.columns() * Math.max(source.count(), 1));
            Buffer numbers = isDouble(type) ? bytes.asDoubleBuffer() : bytes.asFloatBuffer();
            Matrix made = Matrix.byColumns(type, numbers, source.rows(), source.columns()).batch(source.count());
            source.copyTo(made);
            return made;
        }

        Matrix put(double[][]... members) {
            double[] flat = Stream.of(members).flatMap(Stream::of).flatMapToDouble(Arrays::stream).toArray();
            return put(Matrix.byRows(flat, members[0].length, members[0][0].length).batch(members.length), Type.DOUBLE);
        }

        Matrix random(Type type, int rows, int columns, int count) {
            return put(randomOnHost(type, rows, columns, count, 0), type);
        }

        Matrix wellConditioned(Type type, int order, int count) {
            return put(randomOnHost(type, order, order, count, 2 * order), type);
        }
    }

    private Examples() {}

    static Stream<Place> places() {
        return Stream.of(Place.values()).filter(place -> !place.needsGpu() || Device.gpuCount() > 0);
    }

    static Stream<Arguments> placesAndTypes() {
        return places().flatMap(place -> Stream.of(Type.values()).map(type -> Arguments.of(place, type)));
    }

    static ByteBuffer direct(int bytes) {
        return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
    }

    static boolean isDouble(Type type) {
        return type == Type.DOUBLE || type == Type.COMPLEX_DOUBLE;
    }

    static double[][] hilbert(int order) {
        double[][] a = new double[order][order];
        for (int i = 0; i < order * order; i++) {
            a[i / order][i % order] = 1.0 / (i / order + i % order + 1);
        }
        return a;
    }

    private static Matrix randomOnHost(Type type, int rows, int columns, int count, double diagonal) {
        int parts = type.isComplex() ? 2 : 1;
        double[] data = new Random(31L * rows + columns).doubles(parts * rows * columns * count, -1, 1).toArray();
        for (int i = 0; i < count * rows && diagonal != 0; i++) {
            data[parts * (i * columns + i % rows)] += diagonal;
        }
        Type wide = type.isComplex() ? Type.COMPLEX_DOUBLE : Type.DOUBLE;
        return Matrix.byRows(wide, DoubleBuffer.wrap(data), rows, columns).batch(count);
    }

    /** Every entry as two doubles, member by member and row by row. */
    static double[] entries(Matrix a) {
        return a.copy(Device.CPU, Type.COMPLEX_DOUBLE).toFlatDoubles();
    }

    static double[] product(Matrix a, Matrix b) {
        double[] left = entries(a), right = entries(b);
        int rows = a.rows(), inner = a.columns(), columns = b.columns();
        double[] c = new double[2 * rows * columns * Math.max(a.count(), b.count())];
        for (int entry = 0; entry < c.length / 2; entry++) {
            int member = entry / (rows * columns), row = entry / columns % rows, column = entry % columns;
            for (int k = 0; k < inner; k++) {
                int i = 2 * ((member % a.count() * rows + row) * inner + k);
                int j = 2 * ((member % b.count() * inner + k) * columns + column);
                c[2 * entry] += left[i] * right[j] - left[i + 1] * right[j + 1];
                c[2 * entry + 1] += left[i] * right[j + 1] + left[i + 1] * right[j];
            }
        }
        return c;
    }

    static void assertProduct(Matrix expected, Matrix a, Matrix b) {
        assertArrayEquals(entries(expected), product(a, b), isDouble(a.type()) ? 1e-12 : 1e-4);
    }

    static void assertRows(double[][] expected, double[][] found) {
        assertEquals(expected.length, found.length);
        for (int i = 0; i < expected.length; i++) {
            assertArrayEquals(expected[i], found[i], 1e-6);
        }
    }

    static void assertRefused(Class<? extends Throwable> type, String words, Executable call) {
        Throwable thrown = assertThrows(type, call);
        assertEquals(type, thrown.getClass());
        assertTrue(thrown.getMessage().contains(words), thrown.getMessage());
    }
}
