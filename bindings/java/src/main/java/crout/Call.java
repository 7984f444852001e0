package crout;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** One call of the library. Operands are added in the order of the C function's arguments. */
final class Call {
    private static final int SINGULAR = 1, NEARLY_SINGULAR = 2, NOT_FINITE = 3, NOT_POSITIVE_DEFINITE = 4;
    private static final int RANK_DEFICIENT = 5, BAD_ARGUMENT = 16, NO_DEVICE = 17, NO_MEMORY = 18;

    private final Engine engine;
    private final int operation;
    private final long[] words = new long[Native.MAX_OPERANDS * Native.OPERAND_WORDS];
    private final Object[] memories = new Object[Native.MAX_OPERANDS];
    private final long[] handle = new long[1];
    private final List<Resource> needed = new ArrayList<>();
    private double[] factors = {1, 0, 0, 0};
    private int flags;
    private int operands;

    // What the inputs settle for a new output.
    private int count = 1;
    private Device device = Device.CPU;
    private long stream;
    private Matrix output;
    private final List<Matrix> made = new ArrayList<>();

    // How the last run ended.
    private int status;
    private String message;

    Call(Engine engine, int operation) {
        this.engine = engine;
        this.operation = operation;
    }

    Call flags(int value) {
        flags = value;
        return this;
    }

    Call factors(Complex alpha, Complex beta) {
        factors = new double[] {alpha.real(), alpha.imaginary(), beta.real(), beta.imaginary()};
        return this;
    }

    Call handle(long value) {
        handle[0] = value;
        return this;
    }

    long handle() {
        return handle[0];
    }

    /** Keeps the resource open while the call runs, and counts it as an input of that size in that place. */
    Call using(Resource resource, int members, Device place) {
        needed.add(resource);
        count = count == 1 ? members : count;
        device = device.isGpu() ? device : place;
        return this;
    }

    Call read(String name, Matrix matrix) {
        return add(name, matrix, Native.READ);
    }

    Call add(String name, Matrix matrix, int role) {
        Objects.requireNonNull(matrix, () -> name + " is null");
        if ((role & Native.WRITTEN) != 0) {
            output = matrix;
        }
        return add(matrix.storage(), matrix.type().code(), matrix.layout(), role);
    }

    /** Adds a new output beside the inputs, which is closed if the call throws. */
    Call writeNew(Type type, int rows, int columns) {
        made.add(Matrix.allocate(device, type, rows, columns, count, stream));
        return add("the result", made.get(made.size() - 1), Native.WRITTEN);
    }

    /** Returns the output that was added last. */
    Matrix output() {
        return output;
    }

    Call writeLike(Matrix model) {
        return writeNew(model.type(), model.rows(), model.columns());
    }

    /** Adds a column of ints for each member. */
    Call addInts(int[] values, int each, int members, int role) {
        return add(Storage.of(IntBuffer.wrap(values)), Type.INT_CODE, Layout.byRows(each, 1, members), role);
    }

    /** Adds and returns an array for each member's pivots, or for a record that {@link #bytes} then decodes. */
    int[] writeInts(int each) {
        int[] values = new int[Storage.arrayLength((long)each * count)];
        addInts(values, each, count, Native.WRITTEN);
        return values;
    }

    static ByteBuffer bytes(int[] records, int member, int each) {
        ByteBuffer bytes = ByteBuffer.allocate(each * Integer.BYTES).order(ByteOrder.nativeOrder());
        bytes.asIntBuffer().put(records, member * each, each);
        return bytes;
    }

    Call add(Storage storage, int type, Layout layout, int role) {
        if (storage.stream() != 0 && stream != 0 && storage.stream() != stream) {
            throw new IllegalArgumentException("the matrices have different streams; wrap them with the same one");
        }
        stream = stream == 0 ? storage.stream() : stream;
        long[] described = {type,
                            layout.viewFlags() | storage.viewFlags(),
                            layout.rows,
                            layout.columns,
                            layout.count,
                            layout.rowStride,
                            layout.columnStride,
                            layout.batchStride,
                            storage.device().number(),
                            storage.start() + (layout.isEmpty() ? 0 : layout.offset * Type.bytes(type)),
                            role | (storage.isArray() ? Native.IN_ARRAY : 0)};
        System.arraycopy(described, 0, words, operands * Native.OPERAND_WORDS, Native.OPERAND_WORDS);
        memories[operands++] = storage.memory();
        return using(storage.resource(), layout.count, storage.device());
    }

    /** Runs the call and returns its output, if it has one. Throws for a bad matrix. */
    Matrix run() {
        return run(true);
    }

    /** Runs the call and returns its output, if it has one, whatever the verdicts. */
    Matrix runLeniently() {
        return run(false);
    }

    Result runReporting() {
        int[] records = writeInts(Native.REPORT_INTS);
        return new Result(runLeniently(), Report.decode(records));
    }

    /** Runs a determinant or rcond, for which a singular or non-finite matrix is a result. Throws for others. */
    void runThrowingGrowth() {
        runLeniently();
        if (status == NEARLY_SINGULAR || status == NOT_POSITIVE_DEFINITE) {
            throw exception(status, message);
        }
        // A NaN in one member hides growth in another from the status, so the reports have to tell.
        List<Report> reports = status == NOT_FINITE && count > 1 ? runReporting().reports() : List.of();
        for (int member = 0; member < reports.size(); member++) {
            if (reports.get(member).growth()) {
                throw exception(NEARLY_SINGULAR, "pivot growth has spoilt the result of member " + member);
            }
        }
    }

    /** Runs the call, and tells whether its device is there. Throws for any other failure. */
    boolean runIfDeviceExists() {
        invoke();
        if (status != 0 && status != NO_DEVICE) {
            throw exception(status, message);
        }
        return status == 0;
    }

    private Matrix run(boolean throwsVerdicts) {
        try {
            invoke();
            if (status >= BAD_ARGUMENT || (status != 0 && throwsVerdicts)) {
                throw exception(status, message);
            }
            return output;
        } catch (RuntimeException failure) {
            made.forEach(Matrix::close);
            throw failure;
        }
    }

    private void invoke() {
        Native.load();
        int held = 0;
        try {
            for (; held < needed.size(); held++) {
                needed.get(held).hold();
            }
            byte[] end =
                Native.call(operation, flags, engine.settings(), stream, factors, operands, words, memories, handle);
            status = end == null ? 0 : end[0];
            message = end == null ? null : new String(end, 1, end.length - 1, StandardCharsets.UTF_8);
        } finally {
            needed.subList(0, held).forEach(Resource::letGo);
        }
    }

    private static RuntimeException exception(int status, String message) {
        switch (status) {
        case SINGULAR: return new SingularMatrixException(message);
        case NEARLY_SINGULAR: return new NearlySingularMatrixException(message);
        case NOT_FINITE: return new NotFiniteException(message);
        case NOT_POSITIVE_DEFINITE: return new NotPositiveDefiniteException(message);
        case RANK_DEFICIENT: return new RankDeficientException(message);
        case BAD_ARGUMENT: return new IllegalArgumentException(message);
        case NO_MEMORY: return new NoMemoryException(message);
        default: return new DeviceException(message, null);
        }
    }
}
