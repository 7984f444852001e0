package crout.tests;

import static crout.tests.Examples.assertRows;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import crout.Device;
import crout.Engine;
import crout.Matrix;
import crout.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Memory and streams that belong to the caller. One of crout's own matrices stands in for another library's. */
class WrappingTest {
    private static final Class<IllegalArgumentException> WRONG = IllegalArgumentException.class;
    private static final long LEGACY_STREAM = 1, PER_THREAD_STREAM = 2;

    private static Matrix uploaded(double... entries) {
        assumeTrue(Device.gpuCount() > 0);
        return Matrix.byRows(entries, 1, entries.length).copy(Device.preferred());
    }

    private static Matrix wrapped(long address, int rows, int columns, int leadingDimension, long stream) {
        return Matrix.wrap(Device.preferred(), Type.DOUBLE, address, rows, columns, leadingDimension, stream);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, PER_THREAD_STREAM})
    void solvesInPlaceAndLeavesTheMemoryToItsOwner(long stream) {
        try (Matrix owner = uploaded(1, 4, 77, 2, 1, 77, 5, 6)) {
            try (Matrix a = wrapped(owner.address(), 2, 2, 3, stream);
                 Matrix b = wrapped(owner.block(0, 6, 1, 2).address(), 2, 1, 2, stream)) {
                Engine.DEFAULT.solve(a, b, b);
                try (Matrix again = Engine.DEFAULT.multiply(a, b)) {
                    assertRows(new double[][] {{5}, {6}}, again.toDoubles());
                }
            }
            assertArrayEquals(new double[] {1, 4, 77, 2, 1, 77, 1, 2}, owner.toFlatDoubles(), 1e-14);
        }
    }

    @Test
    void takesAStridedBatchAndKeepsItsViewsInside() {
        try (Matrix owner = uploaded(2, 77, 4, 77, 8)) {
            Matrix batch = Matrix.wrapBatch(owner.device(), Type.DOUBLE, owner.address(), 1, 1, 1, 2, 3, 0);
            Engine.DEFAULT.inverse(batch, batch);
            assertArrayEquals(new double[] {0.5, 77, 0.25, 77, 0.125}, owner.toFlatDoubles());
            assertEquals(owner.address() + 32, batch.member(2).address());
            assertThrows(WRONG, () -> batch.batch(4));
        }
    }

    @Test
    void resultsKeepTheStreamAndTwoStreamsAreRefused() {
        try (Matrix owner = uploaded(2);
             Matrix result = Engine.DEFAULT.inverse(wrapped(owner.address(), 1, 1, 1, PER_THREAD_STREAM))) {
            Matrix other = wrapped(owner.address(), 1, 1, 1, LEGACY_STREAM);
            assertThrows(WRONG, () -> Engine.DEFAULT.add(result, other));
            assertThrows(WRONG, () -> wrapped(0, 1, 1, 1, 0));
            assertThrows(WRONG, () -> Engine.DEFAULT.inverse(wrapped(owner.address() + 1, 1, 1, 1, 0)));
        }
    }

    @Test
    void refusesWhatNeedsNoGpuToBeWrong() {
        assertThrows(WRONG, () -> Matrix.wrap(Device.CPU, Type.FLOAT, 4096, 2, 2, 2, 0));
        assertThrows(WRONG, () -> wrapped(4096, 3, 2, 2, 0));
        assertThrows(IllegalStateException.class, () -> Matrix.of(new double[][] {{1}}).address());
    }
}
