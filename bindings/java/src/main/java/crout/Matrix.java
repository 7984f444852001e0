package crout;

import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;

/**
 * A matrix, or a batch of matrices of one shape, in an array, in a direct buffer or on a GPU.
 *
 * <p>Blocks, members, transposes and conjugates are views: they share their entries with the matrix that they came
 * from, and closing any one of them closes them all. Only a matrix on a GPU needs closing.
 */
public final class Matrix implements AutoCloseable {
    private final Storage storage;
    private final Type type;
    private final Layout layout;

    private Matrix(Storage storage, Type type, Layout layout) {
        long held = storage.bytes() / Type.bytes(type.code());
        if (layout.extent() > held) {
            throw new IllegalArgumentException(String.format("%d x %d with a count of %d doesn't fit in %d entries",
                                                             layout.rows, layout.columns, layout.count, held));
        }
        storage.resource().requireOpen();
        this.storage = storage;
        this.type = type;
        this.layout = layout;
    }

    /** Copies an array of rows. */
    public static Matrix of(double[][] rows) {
        return Rows.join(rows, Type.DOUBLE);
    }

    /** Copies an array of rows. */
    public static Matrix of(float[][] rows) {
        return Rows.join(rows, Type.FLOAT);
    }

    /** Views the start of an array as one row after another. */
    public static Matrix byRows(double[] data, int rows, int columns) {
        return byRows(Type.DOUBLE, DoubleBuffer.wrap(data), rows, columns);
    }

    /** Views the start of an array as one row after another. */
    public static Matrix byRows(float[] data, int rows, int columns) {
        return byRows(Type.FLOAT, FloatBuffer.wrap(data), rows, columns);
    }

    /**
     * Views a {@link FloatBuffer} or {@link DoubleBuffer}, from its position, as one row after another. It wraps an
     * array, or is direct and in the native byte order. A complex entry takes two of its numbers.
     */
    public static Matrix byRows(Type type, Buffer data, int rows, int columns) {
        Storage storage = Storage.of(data);
        Class<?> needed = type.isDouble() ? DoubleBuffer.class : FloatBuffer.class;
        if (!needed.isInstance(data)) {
            throw new IllegalArgumentException("entries of type " + type + " need a " + needed.getSimpleName());
        }
        return new Matrix(storage, type, Layout.byRows(rows, columns, 1));
    }

    /** Views the start of an array as one column after another. */
    public static Matrix byColumns(double[] data, int rows, int columns) {
        return byColumns(Type.DOUBLE, DoubleBuffer.wrap(data), rows, columns);
    }

    /** Views the start of an array as one column after another. */
    public static Matrix byColumns(float[] data, int rows, int columns) {
        return byColumns(Type.FLOAT, FloatBuffer.wrap(data), rows, columns);
    }

    /** Views a buffer as {@link #byRows(Type, Buffer, int, int)} does, but as one column after another. */
    public static Matrix byColumns(Type type, Buffer data, int rows, int columns) {
        return byRows(type, data, columns, rows).transposed();
    }

    /**
     * Views memory on a GPU that stays the caller's, as cuBLAS would: one column after another, a leading dimension
     * apart. Calls that use it go to {@code stream}, the value of a {@code cudaStream_t} or 0 for the default one, and
     * so do calls on their results. The memory and the stream must outlive those calls. Closing frees nothing.
     */
    public static Matrix wrap(Device gpu, Type type, long address, int rows, int columns, int leadingDimension,
                              long stream) {
        return wrapBatch(gpu, type, address, rows, columns, leadingDimension, (long)leadingDimension * columns, 1,
                         stream);
    }

    /** Views {@code count} matrices as {@link #wrap} does, each {@code stride} entries after the one before. */
    public static Matrix wrapBatch(Device gpu, Type type, long address, int rows, int columns, int leadingDimension,
                                   long stride, int count, long stream) {
        Layout layout = Layout.byColumns(rows, columns, leadingDimension, count, stride);
        return new Matrix(Storage.borrow(gpu, address, stream, type, layout), type, layout);
    }

    /** Makes {@code count} matrices of zeros on a device. */
    public static Matrix zeros(Device device, Type type, int rows, int columns, int count) {
        Matrix made = allocate(device, type, rows, columns, count);
        if (device.isGpu()) {
            Engine.DEFAULT.add(Complex.ZERO, made, Complex.ZERO, made, made);
        }
        return made;
    }

    static Matrix allocate(Device device, Type type, int rows, int columns, int count) {
        return allocate(device, type, rows, columns, count, 0);
    }

    static Matrix allocate(Device device, Type type, int rows, int columns, int count, long stream) {
        Layout packed = Layout.byRows(rows, columns, count);
        return new Matrix(Storage.allocate(device, type, packed, stream), type, packed);
    }

    /** Returns the number of rows of each member. */
    public int rows() {
        return layout.rows;
    }

    /** Returns the number of columns of each member. */
    public int columns() {
        return layout.columns;
    }

    /** Returns the number of members. Beside a batch, a matrix with a count of 1 is used for every member. */
    public int count() {
        return layout.count;
    }

    /** Returns the type of the entries. */
    public Type type() {
        return type;
    }

    /** Returns where the entries are kept. */
    public Device device() {
        return storage.device();
    }

    /**
     * Returns the address of the first entry on a GPU, for another library. The matrices that crout makes are packed,
     * one row after another.
     */
    public long address() {
        storage.resource().requireOpen();
        if (!device().isGpu()) {
            throw new IllegalStateException("the matrix is not on a GPU");
        }
        return storage.start() + layout.offset * Type.bytes(type.code());
    }

    /** Views a block of each member, which starts at that row and column, counted from 0. */
    public Matrix block(int row, int column, int rows, int columns) {
        return view(layout.block(row, column, rows, columns));
    }

    /** Views each member's transpose. */
    public Matrix transposed() {
        return view(layout.transposed());
    }

    /** Views each member's conjugate, which can't be an operation's output. */
    public Matrix conjugated() {
        return view(type.isComplex() ? layout.conjugate() : layout);
    }

    /** Views each member's conjugate transpose. */
    public Matrix adjoint() {
        return transposed().conjugated();
    }

    /** Views this matrix and those that follow it in the same array or buffer as a batch. */
    public Matrix batch(int count) {
        return view(layout.batch(count));
    }

    /** Views one member of a batch. */
    public Matrix member(int index) {
        return members(index, 1);
    }

    /** Views a run of a batch's members. */
    public Matrix members(int first, int count) {
        return view(layout.members(first, count));
    }

    /** Returns a packed copy on a device. */
    public Matrix copy(Device device) {
        return copy(device, type);
    }

    /** Returns a packed copy on a device, converted to a type. Dropping imaginary parts is refused. */
    public Matrix copy(Device device, Type newType) {
        Matrix made =
            allocate(device, newType, rows(), columns(), count(), device.equals(device()) ? storage.stream() : 0);
        try {
            copyTo(made);
        } catch (RuntimeException failure) {
            made.close();
            throw failure;
        }
        return made;
    }

    /** Copies the entries into a matrix of the same shape, whatever its layout, type and device. */
    public void copyTo(Matrix target) {
        new Call(Engine.DEFAULT, Native.COPY).read("this", this).add("target", target, Native.WRITTEN).run();
    }

    /** Returns an entry of a single real matrix. On a GPU each is a transfer, so copy the matrix to read many. */
    public double get(int row, int column) {
        requireReal();
        return getComplex(row, column).real();
    }

    /** Returns an entry of a single matrix. */
    public Complex getComplex(int row, int column) {
        requireSingle();
        Matrix entry = block(row, column, 1, 1);
        if (device().isGpu()) {
            return entry.copy(Device.CPU).getComplex(0, 0);
        }
        int index = (int)entry.layout.offset * type.parts();
        double imaginary = type.isComplex() ? storage.get(index + 1) : 0;
        return Complex.of(storage.get(index), layout.conjugated ? -imaginary : imaginary);
    }

    /** Returns every entry, member by member and row by row. A complex one takes two numbers. */
    public double[] toFlatDoubles() {
        return (double[])copy(Device.CPU, type.isComplex() ? Type.COMPLEX_DOUBLE : Type.DOUBLE).storage.memory();
    }

    /** Returns what {@link #toFlatDoubles} does, rounded to floats. */
    public float[] toFlatFloats() {
        return (float[])copy(Device.CPU, type.isComplex() ? Type.COMPLEX_FLOAT : Type.FLOAT).storage.memory();
    }

    /** Returns the rows of a single real matrix. */
    public double[][] toDoubles() {
        requireReal();
        requireSingle();
        return Rows.split(toFlatDoubles(), new double[rows()][columns()]);
    }

    /** Returns the rows of a single real matrix, rounded to floats. */
    public float[][] toFloats() {
        requireReal();
        requireSingle();
        return Rows.split(toFlatFloats(), new float[rows()][columns()]);
    }

    /** Ends the use of this matrix and all its views, and frees GPU memory once running calls have returned. */
    @Override
    public void close() {
        storage.resource().close();
    }

    @Override
    public String toString() {
        return (count() == 1 ? "" : count() + " of ") + rows() + " x " + columns() + " " + type + " on " + device();
    }

    Storage storage() {
        return storage;
    }

    Layout layout() {
        return layout;
    }

    private Matrix view(Layout other) {
        return new Matrix(storage, type, other);
    }

    private void requireReal() {
        if (type.isComplex()) {
            throw new IllegalStateException("the matrix is complex; use getComplex or toFlatDoubles");
        }
    }

    private void requireSingle() {
        if (count() != 1) {
            throw new IllegalStateException("this is a batch of " + count() + "; choose one with member(index)");
        }
    }
}
