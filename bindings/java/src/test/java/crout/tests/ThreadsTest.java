package crout.tests;

import static crout.tests.Examples.SINGULAR;
import static crout.tests.Examples.assertProduct;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import crout.Crout;
import crout.Factors;
import crout.Matrix;
import crout.SingularMatrixException;
import crout.Type;
import crout.tests.Examples.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Small stacks, sharing, and closing under a running call. */
class ThreadsTest {
    private static <T> FutureTask<T> start(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(null, task, "small stack", 256 << 10).start();
        return task;
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void solvesALargeSystemOnASmallStack(Place place) throws Exception {
        Matrix a = place.wellConditioned(Type.DOUBLE, 1000, 1), b = place.random(Type.DOUBLE, 1000, 1, 1);
        assertProduct(b, a, start(() -> place.engine().solve(a, b)).get());
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void threadsShareFactorsAndKeepTheirOwnVerdicts(Place place) throws Exception {
        Matrix a = place.wellConditioned(Type.DOUBLE, 20, 1), b = place.random(Type.DOUBLE, 20, 2, 1);
        try (Factors factors = place.engine().factor(a)) {
            List<FutureTask<Matrix>> tasks = new ArrayList<>();
            for (int i = 0; i < 8; i++) {
                tasks.add(start(() -> {
                    assertThrows(SingularMatrixException.class, () -> place.engine().inverse(place.put(SINGULAR)));
                    Crout.trim();
                    return factors.solve(b);
                }));
            }
            for (FutureTask<Matrix> task : tasks) {
                assertProduct(b, a, task.get());
            }
        }
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void closingWaitsForARunningCall(Place place) throws Exception {
        Matrix a = place.wellConditioned(Type.DOUBLE, 300, 1);
        Factors factors = place.engine().factor(a);
        double[] expected = factors.inverse().toFlatDoubles();
        CountDownLatch running = new CountDownLatch(2);
        FutureTask<IllegalStateException> user =
            start(() -> assertThrows(IllegalStateException.class, () -> {
                      while (true) {
                          running.countDown();
                          assertArrayEquals(expected, factors.inverse().toFlatDoubles());
                      }
                  }));
        while (running.getCount() > 0 && !user.isDone()) {
            Thread.sleep(1);
        }
        factors.close();
        assertEquals("the factors have been closed", user.get().getMessage());
    }
}
