package crout.tests;

import static crout.tests.Examples.GOOD;
import static crout.tests.Examples.assertRefused;
import static crout.tests.Examples.assertRows;
import static crout.tests.Examples.direct;
import static crout.tests.Examples.entries;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import crout.Complex;
import crout.Device;
import crout.DeviceException;
import crout.Engine;
import crout.Factors;
import crout.Matrix;
import crout.NoMemoryException;
import crout.Type;
import crout.tests.Examples.Place;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Views, copies, and what must be refused rather than reach the library. */
class MatrixTest {
    private static final Class<IllegalArgumentException> WRONG = IllegalArgumentException.class;

    private static double[] counting(int length) {
        return IntStream.range(0, length).asDoubleStream().toArray();
    }

    @Test
    void viewsShareTheArray() {
        double[] data = counting(12);
        Matrix batch = Matrix.byColumns(data, 2, 3).batch(2);
        assertRows(new double[][] {{8, 9}, {10, 11}}, batch.block(0, 1, 2, 2).transposed().member(1).toDoubles());
        data[7] = -1;
        assertEquals(-1, batch.member(1).get(1, 0));
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void writesABlockAndNothingElse(Place place) {
        Matrix whole = place.put(Matrix.byRows(counting(12), 3, 4), Type.DOUBLE);
        place.engine().add(Complex.of(10), whole.block(0, 0, 2, 2), Complex.of(0), whole.block(0, 0, 2, 2),
                           whole.block(1, 2, 2, 2).transposed());
        assertRows(new double[][] {{0, 1, 2, 3}, {4, 5, 0, 40}, {8, 9, 10, 50}}, whole.toDoubles());
        assertEquals(40, whole.get(1, 3));
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#placesAndTypes")
    void makesZeros(Place place, Type type) {
        place.random(type, 3, 2, 4).close();
        assertArrayEquals(new double[48], entries(Matrix.zeros(place.device(), type, 3, 2, 4)), 0);
    }

    @Test
    void startsAtABuffersPosition() {
        for (DoubleBuffer buffer : List.of(DoubleBuffer.allocate(8), direct(64).asDoubleBuffer())) {
            Matrix a = Matrix.byRows(Type.COMPLEX_DOUBLE, buffer.put(counting(8)).position(3).limit(7), 1, 2);
            assertArrayEquals(new float[] {3, -4, 5, -6}, a.conjugated().toFlatFloats());
            assertEquals(Complex.of(5, 6), a.getComplex(0, 1));
            assertRefused(WRONG, "doesn't fit in 2 entries", () -> a.batch(2));
        }
    }

    @Test
    void refusesViewsBeyondTheData() {
        Matrix a = Matrix.byRows(counting(12), 2, 3);
        int most = Integer.MAX_VALUE;
        assertRefused(WRONG, "doesn't fit", () -> Matrix.byRows(new float[5], 2, 3));
        assertRefused(WRONG, "doesn't fit", () -> Matrix.byRows(new float[5], 1 << 16, 1 << 16));
        assertRefused(WRONG, "doesn't fit", () -> a.batch(2).member(1).batch(2));
        assertRefused(WRONG, "doesn't fit", () -> a.batch(most));
        assertRefused(WRONG, "negative", () -> Matrix.byColumns(new double[6], -2, -3));
        assertRefused(NoMemoryException.class, "too large",
                      () -> Matrix.zeros(Device.CPU, Type.FLOAT, most, most, most));
        assertThrows(IndexOutOfBoundsException.class, () -> a.block(1, 0, most, 1));
        assertThrows(IndexOutOfBoundsException.class, () -> a.member(1));
        assertThrows(IndexOutOfBoundsException.class, () -> a.get(0, -1));
    }

    @Test
    void refusesUnusableBuffers() {
        DoubleBuffer swapped =
            direct(32)
                .order(ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN)
                .asDoubleBuffer();
        assertRefused(WRONG, "nativeOrder", () -> Matrix.byRows(Type.DOUBLE, swapped, 2, 2));
        assertRefused(WRONG, "need a DoubleBuffer", () -> Matrix.byRows(Type.DOUBLE, FloatBuffer.allocate(8), 2, 2));
        assertRefused(WRONG, "neither direct",
                      () -> Matrix.byRows(Type.FLOAT, FloatBuffer.allocate(4).asReadOnlyBuffer(), 2, 2));

        Matrix misaligned = Matrix.byRows(Type.DOUBLE, direct(40).position(1).asDoubleBuffer(), 2, 2);
        assertRefused(WRONG, "not aligned", misaligned::toDoubles);
        Matrix readOnly = Matrix.byRows(Type.DOUBLE, direct(32).asDoubleBuffer().asReadOnlyBuffer(), 2, 2);
        assertRefused(WRONG, "read-only", () -> Matrix.of(GOOD).copyTo(readOnly));
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void refusesOperandsThatDoNotFit(Place place) {
        Matrix a = place.put(GOOD), complex = place.put(a, Type.COMPLEX_DOUBLE);
        assertRefused(WRONG, "B has type f32, but A has f64", () -> place.engine().add(a, place.put(a, Type.FLOAT)));
        assertRefused(WRONG, "count", () -> place.engine().add(place.put(GOOD, GOOD), place.put(GOOD, GOOD, GOOD)));
        assertRefused(WRONG, "imaginary", () -> complex.copyTo(a));
        assertRefused(WRONG, "conjugated", () -> a.copyTo(complex.conjugated()));
        assertRefused(WRONG, "must be square", () -> place.engine().factor(a.block(0, 0, 1, 2)));
        assertRefused(NullPointerException.class, "B is null", () -> place.engine().solve(a, null));
        assertRefused(IllegalStateException.class, "complex", complex::toDoubles);
        assertRefused(IllegalStateException.class, "batch of 2", () -> place.put(GOOD, GOOD).get(0, 0));
        assertRows(GOOD, a.toDoubles());
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void refusesUseAfterClose(Place place) {
        Matrix a = place.put(GOOD), view = a.transposed();
        Factors factors = place.engine().factor(a);
        a.close();
        a.close();
        assertEquals(-3, factors.determinants().get(0).value().real(), 1e-14);
        factors.close();
        factors.close();
        assertRefused(IllegalStateException.class, "closed", () -> place.engine().inverse(view));
        assertRefused(IllegalStateException.class, "closed", () -> view.get(0, 0));
        assertRefused(IllegalStateException.class, "closed", factors::inverse);
    }

    @Test
    void describesDevices() {
        assertFalse(Device.preferred().name().isBlank());
        assertTrue(Device.preferred().memoryBytes() > 1 << 20);
        assertEquals(Device.gpuCount() > 0, Device.gpus().contains(Device.preferred()));
        Device.gpus().forEach(gpu -> assertFalse(gpu.name().isBlank()));
        Device missing = Device.gpu(Device.gpuCount());
        assertRefused(DeviceException.class, "there is no GPU", () -> Matrix.of(GOOD).copy(missing));
        assertRefused(DeviceException.class, "there is no GPU",
                      () -> Engine.DEFAULT.withDevice(missing).inverse(Matrix.of(GOOD)));
    }
}
