package crout.tests;

import static crout.tests.Examples.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;

import crout.Crout;
import crout.Engine;
import crout.Matrix;
import java.math.BigInteger;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Exact determinants. */
class ExactTest {
    @Test
    void keepsEveryDigit() {
        assertEquals(BigInteger.ZERO, Crout.determinantExact(new int[][] {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}));
        assertEquals(BigInteger.ONE, Crout.determinantExact(new long[][] {{(1L << 53) + 1, 1}, {1L << 53, 1}}));
        assertEquals(BigInteger.valueOf(-2), Crout.determinantExact(new double[][] {{1, 2}, {3, 4}}));
        assertEquals(BigInteger.ONE, Crout.determinantExact(new long[0][0]));
    }

    @Test
    void goesPastTheRangeOfADouble() {
        int n = 75;
        long[][] a = new long[n][n];
        BigInteger product = BigInteger.valueOf(-1);
        for (int i = 0; i < n; i++) {
            for (int j = i; j < n; j++) {
                a[n - 1 - i][j] = Long.MAX_VALUE - 31L * i - j;
            }
            product = product.multiply(BigInteger.valueOf(a[n - 1 - i][i]));
        }
        assertEquals(product, Crout.determinantExact(a));
    }

    @Test
    void takesBatches() {
        Matrix batch = Matrix.byRows(new double[] {0x1p62, 0, 0, -0x1p62, 1, 1, 1, 1, 2, 1, 1, 2}, 2, 2).batch(3);
        assertEquals(List.of(BigInteger.ONE.shiftLeft(124).negate(), BigInteger.ZERO, BigInteger.valueOf(3)),
                     Engine.DEFAULT.determinantsExact(batch));
    }

    @Test
    void namesABadEntry() {
        assertRefused(IllegalArgumentException.class, "row 1, column 0",
                      () -> Crout.determinantExact(new double[][] {{1, 2}, {0.5, 4}}));
        assertRefused(IllegalArgumentException.class, "square", () -> Crout.determinantExact(new int[][] {{1, 2}}));
    }
}
