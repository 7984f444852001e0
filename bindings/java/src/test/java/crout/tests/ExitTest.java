package crout.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import crout.Matrix;
import crout.Type;
import crout.tests.Examples.Place;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The JVM exits cleanly while its daemon threads are inside the library. */
class ExitTest {
    public static void main(String[] arguments) throws InterruptedException {
        Place place = Place.valueOf(arguments[0]);
        Matrix a = place.random(Type.DOUBLE, 1500, 1500, 1);
        CountDownLatch started = new CountDownLatch(3);
        for (int i = 0; i < 3; i++) {
            Thread worker = new Thread(() -> {
                while (true) {
                    started.countDown();
                    place.engine().multiply(a, a).close();
                }
            });
            worker.setDaemon(true);
            worker.start();
        }
        started.await();
        Thread.sleep(300);
    }

    @ParameterizedTest
    @MethodSource("crout.tests.Examples#places")
    void daemonThreadsNeitherCrashNorHangTheExit(Place place) throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classes = System.getProperty("java.class.path");
        Process process =
            new ProcessBuilder(java, "-cp", classes, ExitTest.class.getName(), place.name()).inheritIO().start();
        try {
            assertTrue(process.waitFor(60, TimeUnit.SECONDS), "the JVM didn't exit");
            assertEquals(0, process.exitValue());
        } finally {
            process.destroyForcibly();
        }
    }
}
