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
import crout.NotPositiveDefiniteException;
import crout.PositiveDefinite;
import crout.Report;
import crout.Triangle;
import crout.Type;
import crout.Verdict;
import crout.tests.Examples.Place;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Cholesky's factor and what follows from it. */
class PositiveDefiniteTest {
    private static final double[][] LOWER_ONLY = {{4, Double.NaN}, {2, 10}}, INDEFINITE = {{1, 2}, {2, 1}};

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#placesAndTypes")
    void factorsSolvesAndInverts(Place place, Type type) {
        Matrix root = place.random(type, 7, 20, 3), b = place.random(type, 7, 2, 3), a = place.engine().gram(root);
        assertProduct(a, root, root.adjoint());
        for (Triangle triangle : List.of(Triangle.LOWER, Triangle.UPPER)) {
            PositiveDefinite definite = place.engine().positiveDefinite(triangle);
            Matrix factor = definite.cholesky(a), lower = triangle == Triangle.LOWER ? factor : factor.adjoint();
            assertProduct(a, lower, lower.adjoint());
            assertProduct(b, a, definite.choleskySolve(factor, b));
            assertProduct(b, a, definite.solve(a, b));
            assertProduct(b, definite.inverse(a), place.engine().multiply(a, b));
            assertProduct(b, definite.choleskyInverse(factor), place.engine().multiply(a, b));
            try (Factors kept = definite.factor(a)) {
                assertProduct(b, a, kept.solve(b));
            }
            assertEquals(place.engine().determinants(a).get(2).logMagnitude(),
                         definite.determinants(a).get(2).logMagnitude(), 1e-4);
        }
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void anIndefiniteMemberIsThrownOrReported(Place place) {
        PositiveDefinite lower = place.engine().positiveDefinite(Triangle.LOWER);
        Matrix a = place.put(LOWER_ONLY, INDEFINITE), b = place.put(INDEFINITE);
        for (Executable call : List.<Executable>of(
                 ()
                     -> lower.cholesky(a),
                 ()
                     -> lower.solve(a, b),
                 () -> lower.inverse(a), () -> lower.determinants(a), () -> lower.factor(a).determinants())) {
            assertRefused(NotPositiveDefiniteException.class, "positive definite", call);
        }
        for (List<Report> reports :
             List.of(lower.tryCholesky(a).reports(), lower.trySolve(a, b).reports(), lower.tryInverse(a).reports(),
                     lower.tryDeterminants(a).reports(), lower.factor(a).reports())) {
            assertEquals(List.of(Verdict.OK, Verdict.NOT_POSITIVE_DEFINITE, 1),
                         List.of(reports.get(0).verdict(), reports.get(1).verdict(), reports.get(1).pivot()));
        }
    }

    @Test
    void worksOnArraysOfRows() {
        assertRows(new double[][] {{2, 0}, {1, 3}}, Crout.cholesky(LOWER_ONLY));
        assertArrayEquals(new double[] {1, 2}, Crout.solvePositiveDefinite(LOWER_ONLY, new double[] {8, 22}), 1e-14);
        assertArrayEquals(new float[] {3}, Crout.solvePositiveDefinite(new float[][] {{4}}, new float[][] {{12}})[0]);
        assertRefused(IllegalArgumentException.class, "LOWER or UPPER",
                      () -> Engine.DEFAULT.positiveDefinite(Triangle.UNIT_LOWER));
    }
}
