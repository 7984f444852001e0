package crout.tests;

import static crout.tests.Examples.GOOD;
import static crout.tests.Examples.SINGULAR;
import static crout.tests.Examples.assertProduct;
import static crout.tests.Examples.assertRefused;
import static crout.tests.Examples.entries;
import static crout.tests.Examples.hilbert;
import static crout.tests.Examples.product;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import crout.Complex;
import crout.Determinant;
import crout.Engine;
import crout.Factors;
import crout.Lu;
import crout.Matrix;
import crout.NearlySingularMatrixException;
import crout.Norm;
import crout.Report;
import crout.Result;
import crout.SingularMatrixException;
import crout.Transpose;
import crout.Triangle;
import crout.Type;
import crout.Verdict;
import crout.tests.Examples.Place;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every operation, for every type and kind of memory. */
class EngineTest {
    @ParameterizedTest
    @MethodSource("crout.tests.Examples#placesAndTypes")
    void multipliesViews(Place place, Type type) {
        Matrix a = place.random(type, 40, 30, 3).block(2, 3, 35, 20).adjoint(), b = place.random(type, 35, 7, 1);
        Matrix c = place.engine().multiply(a, b);
        assertEquals(List.of(20, 7, 3, type, place.device()),
                     List.of(c.rows(), c.columns(), c.count(), c.type(), c.device()));
        assertProduct(c, a, b);
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#placesAndTypes")
    void addsAndAccumulates(Place place, Type type) {
        Matrix a = place.random(type, 5, 4, 2), b = place.random(type, 4, 5, 2), c = place.random(type, 5, 5, 2);
        double[] before = entries(c), product = product(a, b), expected = new double[before.length];
        Arrays.setAll(expected, i -> 2 * product[i] - 3 * before[i]);
        place.engine().multiply(Complex.of(2), a, b, Complex.of(-3), c);
        assertArrayEquals(expected, entries(c), 1e-5);

        place.engine().add(Complex.of(-0.5), place.engine().add(c, c), Complex.of(3), c, c);
        Arrays.setAll(expected, i -> 2 * expected[i]);
        assertArrayEquals(expected, entries(c), 1e-4);
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#placesAndTypes")
    void solvesAndInverts(Place place, Type type) {
        for (int order : new int[] {1, 7, 70}) {
            Matrix a = place.wellConditioned(type, order, 3), b = place.random(type, order, 2, 3);
            double[] before = entries(a);
            assertProduct(b, a, place.engine().solve(a, b));
            assertProduct(b, a.member(1).transposed(), place.engine().solve(a.member(1).transposed(), b));
            assertProduct(b, a, place.engine().multiply(place.engine().inverse(a), b));
            assertArrayEquals(before, entries(a));
        }
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#placesAndTypes")
    void worksInPlace(Place place, Type type) {
        Matrix a = place.wellConditioned(type, 6, 2), b = place.random(type, 6, 3, 2);
        Matrix x = place.put(b, type), inverse = place.put(a, type);
        place.engine().solve(a, x, x);
        place.engine().inverse(inverse, inverse);
        assertProduct(b, a, x);
        assertProduct(x, inverse, b);
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#placesAndTypes")
    void reusesFactors(Place place, Type type) {
        Matrix a = place.wellConditioned(type, 9, 2), b = place.random(type, 9, 3, 2);
        try (Lu lu = place.engine().lu(a); Factors kept = place.engine().factor(a)) {
            List<Matrix> systems = List.of(a, a.transposed(), a.adjoint());
            for (Transpose transpose : Transpose.values()) {
                assertProduct(b, systems.get(transpose.ordinal()), lu.solve(transpose, b));
                assertProduct(b, systems.get(transpose.ordinal()), kept.solve(transpose, b));
            }
            assertEquals(place.device(), kept.inverse().device());
            assertProduct(kept.solve(b), kept.inverse(), b);
            assertEquals(place.engine().determinants(a).get(1).logMagnitude(),
                         kept.determinants().get(1).logMagnitude(), 1e-4);
        }
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void usesOneTriangle(Place place) {
        Matrix a = place.put(new double[][] {{2, 3}, {5, 4}}), b = place.put(new double[][] {{2}, {4}});
        double[][] solutions = {{1, -0.25}, {-0.5, 1}, {2, -6}, {-10, 4}};
        for (Triangle triangle : Triangle.values()) {
            Matrix x = place.engine().solveTriangular(triangle, a, b);
            assertArrayEquals(solutions[triangle.ordinal()], x.toFlatDoubles(), 1e-15);
            assertProduct(x, place.engine().inverseTriangular(triangle, a), b);
        }
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void measures(Place place) {
        Matrix a = place.put(new double[][] {{1, -2}, {2, 4}}, new double[][] {{0, 1e300}, {1e300, 0}});
        double[] norms = {6, 6, 5, 4};
        for (Norm norm : Norm.values()) {
            assertEquals(norms[norm.ordinal()], place.engine().norms(norm, a)[0], 1e-14);
        }
        assertEquals(3, place.engine().norms(Norm.ONE, a.block(0, 0, 2, 1))[0]);
        assertEquals(1, place.engine().rconds(a)[1], 1e-14);

        Determinant huge = place.engine().determinants(a).get(1);
        assertEquals(Double.NEGATIVE_INFINITY, huge.value().real());
        assertEquals(-1, huge.sign().real());
        assertEquals(600 * Math.log(10), huge.logMagnitude(), 1e-10);
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void takesComplexFactors(Place place) {
        Matrix a = place.put(Matrix.of(new double[][] {{1, 2, 0}, {2, 1, 0}, {0, 0, 1}}), Type.COMPLEX_DOUBLE);
        place.engine().add(Complex.of(0, 1), a, Complex.of(0), a, a);
        assertEquals(3, place.engine().determinants(a).get(0).value().imaginary(), 1e-14);
        assertEquals(-2, a.conjugated().getComplex(0, 1).imaginary());
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void reportsOnEachMember(Place place) {
        Matrix a = place.put(GOOD, SINGULAR, new double[][] {{1, Double.NaN}, {2, 1}});
        Matrix b = place.put(new double[][] {{8}, {7}});
        Factors kept = place.engine().factor(a);
        Result solved = place.engine().trySolve(a, b);
        for (List<Report> reports :
             List.of(solved.reports(), place.engine().tryInverse(a).reports(), place.engine().lu(a).reports(),
                     kept.reports(), kept.trySolve(Transpose.NONE, b).reports(), kept.tryInverse().reports(),
                     kept.tryDeterminants().reports(), place.engine().tryDeterminants(a).reports(),
                     place.engine().tryRconds(a).reports())) {
            assertEquals(List.of(Verdict.OK, Verdict.SINGULAR, Verdict.NOT_FINITE),
                         reports.stream().map(Report::verdict).collect(Collectors.toList()));
            assertEquals(1, reports.get(1).pivot());
        }
        assertFalse(solved.isOk());
        assertArrayEquals(new double[] {2, 3, Double.NaN, Double.NaN}, solved.value().members(0, 2).toFlatDoubles(),
                          1e-14);

        assertRefused(SingularMatrixException.class, "member 1", () -> place.engine().solve(a, b));
        assertRefused(SingularMatrixException.class, "member 1", () -> kept.solve(b));
        assertTrue(Double.isNaN(place.engine().determinants(a).get(2).value().real()));
        assertEquals(-3, kept.tryDeterminants().value().get(0).value().real(), 1e-14);
        assertArrayEquals(new double[] {1 / 3.0, 0, Double.NaN}, place.engine().tryRconds(a).value(), 1e-14);
        assertProduct(b, a.member(0), place.engine().solve(a.member(0), b));
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void checksWhenAsked(Place place) {
        Engine checking = place.engine().withCheck(true);
        Matrix hard = place.put(hilbert(14));
        assertEquals(Verdict.NEARLY_SINGULAR, checking.tryInverse(hard).reports().get(0).verdict());
        assertRefused(NearlySingularMatrixException.class, "working precision", () -> checking.inverse(hard));
        assertTrue(place.engine().withCheck(false).tryInverse(hard).isOk());

        Matrix uneven = place.put(new double[][] {{1e-20, 2e-20}, {2e20, 1e20}});
        Report report = checking.trySolve(uneven, uneven.block(0, 0, 2, 1)).reports().get(0);
        assertTrue(report.scaled() && !report.mixed() && report.rcond() > 0.05 && report.backwardError() < 1e-15,
                   report::toString);
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void takesEmptyBatches(Place place) {
        Matrix none = place.random(Type.FLOAT, 3, 3, 1).members(0, 0), one = place.random(Type.FLOAT, 3, 1, 1);
        assertEquals(0, place.engine().solve(none, one).count());
        assertEquals(0, place.engine().lu(none).solve(one).count());
        assertEquals(List.of(), place.engine().factor(none).determinants());
    }
}
