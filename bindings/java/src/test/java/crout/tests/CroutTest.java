package crout.tests;

import static crout.tests.Examples.GOOD;
import static crout.tests.Examples.SINGULAR;
import static crout.tests.Examples.assertRefused;
import static crout.tests.Examples.assertRows;
import static crout.tests.Examples.hilbert;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import crout.Crout;
import crout.Matrix;
import crout.NearlySingularMatrixException;
import crout.NotFiniteException;
import crout.SingularMatrixException;
import crout.Triangle;
import org.junit.jupiter.api.Test;

/** The operations on arrays of rows. */
class CroutTest {
    private static final float[][] A = {{1, 2}, {2, 1}}, B = {{8, 7}, {7, 8}};

    private static double[][] wide(float[][] rows) {
        return Matrix.of(rows).toDoubles();
    }

    private static void assertBoth(double[][] expected, double[][] doubles, float[][] floats) {
        assertRows(expected, doubles);
        assertRows(expected, wide(floats));
    }

    @Test
    void solves() {
        assertBoth(new double[][] {{2, 3}, {3, 2}}, Crout.solve(wide(A), wide(B)), Crout.solve(A, B));
        assertArrayEquals(new double[] {2, 3}, Crout.solve(wide(A), new double[] {8, 7}), 1e-14);
        assertArrayEquals(new float[] {2, 3}, Crout.solve(A, new float[] {8, 7}), 1e-6f);
        assertBoth(new double[][] {{-6, -9}, {7, 8}}, Crout.solveTriangular(Triangle.UPPER, wide(A), wide(B)),
                   Crout.solveTriangular(Triangle.UPPER, A, B));
    }

    @Test
    void invertsAndMeasures() {
        assertBoth(new double[][] {{-1 / 3.0, 2 / 3.0}, {2 / 3.0, -1 / 3.0}}, Crout.inverse(wide(A)), Crout.inverse(A));
        assertArrayEquals(new double[] {-3, -3}, new double[] {Crout.determinant(A), Crout.determinant(wide(A))}, 1e-6);
        assertArrayEquals(new double[] {1 / 3.0, 1 / 3.0}, new double[] {Crout.rcond(A), Crout.rcond(wide(A))}, 1e-6);
    }

    @Test
    void addsAndMultiplies() {
        float[][] row = {{1, 10}};
        assertBoth(new double[][] {{9, 9}, {9, 9}}, Crout.add(wide(A), wide(B)), Crout.add(A, B));
        assertBoth(new double[][] {{78, 87}}, Crout.multiply(wide(row), wide(B)), Crout.multiply(row, B));
    }

    @Test
    void factorsAnyShape() {
        float[][] flat = {{1, 2, 3}, {4, 4, 8}};
        assertBoth(new double[][] {{4, 4, 8}, {0.25, 1, 1}}, Crout.lu(wide(flat)).packed().toDoubles(),
                   Crout.lu(flat).packed().toFloats());
        assertArrayEquals(new int[] {1, 1}, Crout.lu(flat).pivots());
    }

    @Test
    void takesEmptyArrays() {
        assertEquals(0, Crout.inverse(new double[0][0]).length);
        assertEquals(1, Crout.determinant(new float[0][0]));
        assertEquals(0, Crout.lu(new double[3][0]).pivots().length);
        assertRows(new double[2][0], Crout.solve(GOOD, new double[2][0]));
    }

    @Test
    void refusesWhatIsNoMatrix() {
        assertRefused(IllegalArgumentException.class, "row 1 has 1 entries, but row 0 has 2",
                      () -> Crout.inverse(new double[][] {{1, 2}, {3}}));
        assertRefused(NullPointerException.class, "row 1 is null", () -> Crout.inverse(new float[][] {{1}, null}));
        assertRefused(NullPointerException.class, "null", () -> Crout.solve(GOOD, (double[][])null));
        assertThrows(NullPointerException.class, () -> Crout.solveTriangular(null, A, B));
        assertRefused(IllegalArgumentException.class, "B has 3 rows, but A is 2 x 2",
                      () -> Crout.solve(GOOD, new double[3]));
    }

    @Test
    void throwsForBadMatrices() {
        assertRefused(SingularMatrixException.class, "pivot 1", () -> Crout.inverse(SINGULAR));
        assertRefused(NearlySingularMatrixException.class, "working precision", () -> Crout.inverse(hilbert(14)));
        assertRefused(NotFiniteException.class, "NaN", () -> Crout.solve(GOOD, new double[] {1, Double.NaN}));
        assertEquals(0, Crout.determinant(SINGULAR), 0);
        assertEquals(0, Crout.rcond(SINGULAR), 0);
    }
}
