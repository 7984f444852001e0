package crout.tests;

import static crout.tests.Examples.assertRefused;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import crout.Engine;
import crout.Factors;
import crout.Matrix;
import crout.NearlySingularMatrixException;
import crout.Report;
import crout.Transpose;
import crout.Type;
import crout.Verdict;
import crout.tests.Examples.Place;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Well-conditioned matrices on which partial pivoting makes the entries grow until the results are wrong. */
class GrowthTest {
    private static double[][] diagonal(int order, double entry) {
        double[][] a = new double[order][order];
        for (int i = 0; i < order; i++) {
            a[i][i] = entry;
        }
        return a;
    }

    /** Wilkinson's matrix, whose last column doubles at each step, with that column made inexact. */
    private static double[][] doubling(int order) {
        double[][] a = diagonal(order, 1);
        for (int i = 0; i < order; i++) {
            Arrays.fill(a[i], 0, i, -1);
            a[i][order - 1] = 1 + i % 7 / 10.0;
        }
        return a;
    }

    /** The matrix of multiple shooting for Wright's two-point boundary-value problem. */
    private static double[][] wright(int order) {
        double[][] a = diagonal(order, 1);
        for (int i = 2; i < order; i++) {
            a[i][i - 2] = -Math.exp(-0.05) * Math.cosh(0.3);
            a[i][(i - 2) ^ 1] = -Math.exp(-0.05) * Math.sinh(0.3);
        }
        a[0][order - 2] = a[1][order - 1] = 1;
        return a;
    }

    private static void assertGrowth(Executable throwing, List<Report> reports, int member) {
        assertRefused(NearlySingularMatrixException.class, "growth", throwing);
        Report report = reports.get(member);
        assertEquals(Verdict.NEARLY_SINGULAR, report.verdict());
        assertTrue(report.growth() && Double.isNaN(report.rcond()) && report.toString().contains("growth"));
        reports.subList(0, member).forEach(other -> assertFalse(other.growth()));
    }

    /** QR mends the results of matrices on the host. */
    private static void assertMendedOrSpoilt(Place place, Executable call, List<Report> reports, int member) {
        if (place == Place.GPU) {
            assertGrowth(call, reports, member);
            return;
        }
        Report report = reports.get(member);
        assertEquals(List.of(Verdict.OK, true, false), List.of(report.verdict(), report.byQr(), report.growth()));
        assertDoesNotThrow(call);
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void spoilsAnInverse(Place place) {
        Engine engine = place.engine().withCheck(true);
        Matrix a = place.put(diagonal(60, 2), doubling(60));
        assertMendedOrSpoilt(place, () -> engine.inverse(a), engine.tryInverse(a).reports(), 1);
        try (Factors kept = engine.factor(a)) {
            assertGrowth(kept::inverse, kept.tryInverse().reports(), 1);
        }
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void spoilsASolveBeyondRefinement(Place place) {
        Engine engine = place.engine().withCheck(true);
        Matrix a = place.put(doubling(200)), b = place.random(Type.DOUBLE, 200, 1, 1);
        assertMendedOrSpoilt(place, () -> engine.solve(a, b), engine.trySolve(a, b).reports(), 0);
        try (Factors kept = engine.factor(a)) {
            assertTrue(kept.reports().get(0).growth());
            assertGrowth(() -> kept.solve(b), kept.trySolve(Transpose.NONE, b).reports(), 0);
        }
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void spoilsDeterminantsAndRcondsWhateverIsBesideThem(Place place) {
        Engine engine = place.engine().withCheck(true);
        for (double neighbour : new double[] {1, 0, Double.NaN}) {
            Matrix a = place.put(place.put(diagonal(128, neighbour), wright(128)), Type.FLOAT);
            assertMendedOrSpoilt(place, () -> engine.determinants(a), engine.tryDeterminants(a).reports(), 1);
            assertGrowth(() -> engine.rconds(a), engine.tryRconds(a).reports(), 1);
            try (Factors kept = engine.factor(a)) {
                assertGrowth(kept::determinants, kept.tryDeterminants().reports(), 1);
            }
        }
    }
}
