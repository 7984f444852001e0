package crout;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The native library, and the constants that its C code shares through the header that javac writes. */
final class Native {
    // Operations, which native/operations.h repeats as an enum.
    static final int COPY = 0, ADD = 1, MULTIPLY = 2;
    static final int SOLVE_TRIANGULAR = 3, INVERT_TRIANGULAR = 4, LU = 5, LU_SOLVE = 6, SOLVE = 7, INVERT = 8;
    static final int DETERMINANT = 9, NORM = 10, RCOND = 11;
    static final int FACTOR = 12, FACTORS_SOLVE = 13, FACTORS_INVERT = 14, FACTORS_DETERMINANT = 15;
    static final int COUNT_GPUS = 16, DEFAULT_GPU = 17, DESCRIBE = 18, TRIM = 19, ALLOCATE = 20, FREE = 21;
    static final int GRAM = 22, CHOLESKY = 23, CHOLESKY_SOLVE = 24, CHOLESKY_INVERT = 25;
    static final int QR = 26, QR_FORM = 27, QR_APPLY = 28, LEAST_SQUARES = 29, PSEUDO_INVERT = 30, FACTOR_BY_QR = 31;
    static final int ZERO_BELOW = 32, DETERMINANT_EXACT = 33, JOIN_LIMBS = 34, FREE_INTEGERS = 35;
    static final int FREE_FACTORS = 36, OPERATION_COUNT = 37;

    // An operand's role.
    static final int READ = 1, WRITTEN = 2, IN_ARRAY = 4;

    static final int MAX_OPERANDS = 5, OPERAND_WORDS = 11, SETTINGS = 6;
    static final int REPORT_INTS = 16, DETERMINANT_INTS = 6, INTEGER_INTS = 8, DEVICE_INTS = 86;

    private static volatile boolean loaded;

    private Native() {}

    /** Returns null for CROUT_OK, and otherwise the status followed by the library's message. */
    static native byte[] call(int operation, int flags, long[] settings, long stream, double[] factors, int count,
                              long[] words, Object[] memories, long[] handle);

    /** Loads the native library. This is no static initializer, so that every call after a failure says why. */
    static void load() {
        if (loaded) {
            return;
        }
        synchronized (Native.class) {
            try {
                if (!loaded) {
                    loadFromJar();
                }
            } catch (IOException | UnsatisfiedLinkError cause) {
                throw new DeviceException("crout's native library can't be loaded: " + cause + ". It needs libgomp, "
                                              + "and a folder that allows programs, which -Dcrout.tmpdir names",
                                          cause);
            }
            loaded = true;
        }
    }

    private static void loadFromJar() throws IOException {
        String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
        try (InputStream packed = Native.class.getResourceAsStream("native/" + platform + "/libcrout_jni.so")) {
            if (packed == null) {
                throw new DeviceException("this crout jar has no native library for " + platform, null);
            }
            Path folder = Path.of(System.getProperty("crout.tmpdir", System.getProperty("java.io.tmpdir")));
            Path file = Files.createTempFile(folder, "libcrout_jni", ".so");
            try {
                try (OutputStream unpacked = Files.newOutputStream(file)) {
                    packed.transferTo(unpacked);
                }
                System.load(file.toAbsolutePath().toString());
            } finally {
                Files.deleteIfExists(file);
            }
        }
    }
}
