package crout;

import java.nio.Buffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.Objects;

/** The memory that a matrix and its views share: a Java array, a direct buffer, or an allocation on a GPU. */
final class Storage {
    private static final int VIEW_READ_ONLY = 1;
    private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

    private final Buffer buffer;
    private final Device device;
    private final long address;
    private final long bytes;
    private final Resource resource;

    private Storage(Buffer buffer, Device device, long address, long bytes, Runnable free) {
        this.buffer = buffer;
        this.device = device;
        this.address = address;
        this.bytes = bytes;
        this.resource = new Resource("the matrix has been closed", free);
    }

    /** Wraps the entries from the buffer's position to its limit. */
    static Storage of(Buffer buffer) {
        Objects.requireNonNull(buffer, "data is null");
        if (!buffer.isDirect() && !buffer.hasArray()) {
            throw new IllegalArgumentException("the buffer is neither direct nor backed by a writable array");
        }
        if (buffer instanceof FloatBuffer && ((FloatBuffer)buffer).order() != ByteOrder.nativeOrder() ||
            buffer instanceof DoubleBuffer && ((DoubleBuffer)buffer).order() != ByteOrder.nativeOrder()) {
            throw new IllegalArgumentException("the buffer's bytes are swapped; use order(ByteOrder.nativeOrder())");
        }
        Buffer slice = buffer.slice();
        return new Storage(slice, Device.CPU, 0, slice.capacity() * (long)numberBytes(slice), null);
    }

    /** Allocates entries, which are zero on the CPU and not initialised on a GPU. */
    static Storage allocate(Device device, Type type, Layout packed) {
        long entries = packed.extent();
        if (!device.isGpu()) {
            int length = arrayLength(Math.min(entries, Integer.MAX_VALUE) * type.parts());
            return of(type.isDouble() ? DoubleBuffer.allocate(length) : FloatBuffer.allocate(length));
        }
        long address = manage(Native.ALLOCATE, device, 0, type, packed);
        Runnable free = () -> manage(Native.FREE, device, address, type, packed);
        return new Storage(null, device, address, entries * Type.bytes(type.code()), free);
    }

    private static long manage(int operation, Device device, long address, Type type, Layout packed) {
        Call call = new Call(Engine.DEFAULT, operation);
        call.add(new Storage(null, device, address, 0, null), type.code(), packed, 0).run();
        return call.handle();
    }

    static int arrayLength(long length) {
        if (length > MAX_ARRAY_LENGTH) {
            throw new NoMemoryException("the result is too large for a Java array; work on a GPU, or in parts");
        }
        return (int)length;
    }

    private static int numberBytes(Buffer buffer) {
        return buffer instanceof DoubleBuffer ? Double.BYTES : Float.BYTES;
    }

    Device device() {
        return device;
    }

    Resource resource() {
        return resource;
    }

    long bytes() {
        return bytes;
    }

    boolean isArray() {
        return buffer != null && !buffer.isDirect();
    }

    /** Returns the array or the direct buffer, or null on a GPU. */
    Object memory() {
        return isArray() ? buffer.array() : buffer;
    }

    /** Returns where the entries start, in bytes from {@link #memory}. */
    long start() {
        return isArray() ? (long)buffer.arrayOffset() * numberBytes(buffer) : address;
    }

    int viewFlags() {
        return buffer != null && buffer.isReadOnly() ? VIEW_READ_ONLY : 0;
    }

    double get(int index) {
        resource.requireOpen();
        return buffer instanceof DoubleBuffer ? ((DoubleBuffer)buffer).get(index) : ((FloatBuffer)buffer).get(index);
    }
}
