package crout.tests;

import static crout.tests.Examples.assertProduct;
import static crout.tests.Examples.assertRefused;
import static crout.tests.Examples.assertRows;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import crout.Crout;
import crout.Engine;
import crout.Factors;
import crout.Matrix;
import crout.NotFiniteException;
import crout.Qr;
import crout.RankDeficientException;
import crout.Report;
import crout.Transpose;
import crout.Type;
import crout.Verdict;
import crout.tests.Examples.Place;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** QR and what follows from it. */
class LeastSquaresTest {
    private static final double[][] LINE = {{1, 0}, {1, 1}, {1, 2}}, SHORT = {{1, 1}, {0, 0}, {0, 0}};

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#placesAndTypes")
    void factorsAnyShape(Place place, Type type) {
        for (int columns : new int[] {4, 13}) {
            Matrix a = place.random(type, 9, columns, 3), b = place.random(type, 9, 2, 3);
            try (Qr qr = place.engine().qr(a)) {
                assertProduct(a, qr.q(), qr.r());
                assertProduct(qr.apply(Transpose.NONE, b), qr.fullQ(), b);
                assertProduct(b, qr.fullQ(), qr.apply(Transpose.ADJOINT, b));
                assertEquals(Verdict.OK, qr.reports().get(2).verdict());
            }
        }
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#placesAndTypes")
    void solvesAnyShape(Place place, Type type) {
        Engine engine = place.engine();
        Matrix a = place.random(type, 20, 4, 3), x = place.random(type, 4, 2, 3), b = engine.multiply(a, x);
        assertProduct(b, a, engine.leastSquares(a, b));
        assertProduct(x, a.adjoint(), engine.leastSquares(a.adjoint(), x));
        assertProduct(x, engine.pseudoInverse(a), b);
        try (Factors kept = engine.factorByQr(a)) {
            assertProduct(b, a, kept.solve(b));
            assertProduct(x, a.adjoint(), kept.solve(Transpose.ADJOINT, x));
        }
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void aShortRankIsAResultUnderChecking(Place place) {
        Matrix a = place.put(LINE, SHORT), b = place.put(new double[][] {{2}, {3}, {4}});
        Engine checking = place.engine().withCheck(true), trusting = place.engine().withCheck(false);
        assertArrayEquals(new double[] {2, 1, 1, 1}, place.engine().leastSquares(a, b).toFlatDoubles(), 1e-14);
        Report report = checking.tryLeastSquares(a, b).reports().get(1);
        assertEquals(List.of(Verdict.RANK_DEFICIENT, 1), List.of(report.verdict(), report.rank()));
        assertEquals(5, report.residualNorm(), 1e-14);
        assertEquals(1, checking.withRcond(0.9).tryPseudoInverse(a).reports().get(0).rank());
        assertEquals(-1, trusting.tryPseudoInverse(a).reports().get(1).rank());
        assertRefused(RankDeficientException.class, "rank", () -> trusting.leastSquares(a, b));
    }

    @Test
    void worksOnArraysOfRows() {
        assertArrayEquals(new double[] {5.0 / 6, 1.5}, Crout.leastSquares(LINE, new double[] {1, 2, 4}), 1e-14);
        assertArrayEquals(new float[] {2}, Crout.leastSquares(new float[][] {{1}, {1}}, new float[] {1, 3}), 1e-6f);
        assertRows(new double[][] {{0.5, 0, 0}, {0.5, 0, 0}}, Crout.pseudoInverse(SHORT));
        assertRows(new double[][] {{-5}}, Crout.qr(new double[][] {{3}, {4}}).r().toDoubles());
        assertRefused(NotFiniteException.class, "NaN", () -> Crout.pseudoInverse(new double[][] {{Double.NaN}}));
        assertRefused(IllegalArgumentException.class, "rcond", () -> Engine.DEFAULT.withRcond(-1));
    }
}
