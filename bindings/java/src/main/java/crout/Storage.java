package crout;

import java.nio.Buffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.Objects;

/** The memory that a matrix and its views share: a Java array, a direct buffer, or memory on a GPU. */
final class Storage {
    private static final int VIEW_READ_ONLY = 1;
    private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

    private final Buffer buffer;
    private final Device device;
    private final long address;
    private final long bytes;
    private final long stream;
    private final Resource resource;

    private Storage(Buffer buffer, Device device, long address, long bytes, long stream, Runnable free) {
        this.buffer = buffer;
        this.device = device;
        this.address = address;
        this.bytes = bytes;
        this.stream = stream;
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
        return new Storage(slice, Device.CPU, 0, slice.capacity() * (long)numberBytes(slice), 0, null);
    }

    /** Wraps a GPU's memory that belongs to the caller, and reaches as far as the layout does. */
    static Storage borrow(Device gpu, long address, long stream, Type type, Layout layout) {
        if (!gpu.isGpu()) {
            throw new IllegalArgumentException("an address must be on a GPU; for host memory, use a direct buffer");
        }
        long entryBytes = Type.bytes(type.code());
        if (layout.extent() > Long.MAX_VALUE / entryBytes || (address == 0 && !layout.isEmpty())) {
            throw new IllegalArgumentException(address == 0 ? "the address is 0" : "the strides are too large");
        }
        return new Storage(null, gpu, address, layout.extent() * entryBytes, stream, null);
    }

    /** Allocates entries, which are zero on the CPU and not initialised on a GPU. */
    static Storage allocate(Device device, Type type, Layout packed, long stream) {
        long entries = packed.extent();
        if (!device.isGpu()) {
            int length = arrayLength(Math.min(entries, Integer.MAX_VALUE) * type.parts());
            return of(type.isDouble() ? DoubleBuffer.allocate(length) : FloatBuffer.allocate(length));
        }
        long address = manage(Native.ALLOCATE, device, 0, type, packed);
        Runnable free = () -> manage(Native.FREE, device, address, type, packed);
        return new Storage(null, device, address, entries * Type.bytes(type.code()), stream, free);
    }

    private static long manage(int operation, Device device, long address, Type type, Layout packed) {
        Call call = new Call(Engine.DEFAULT, operation);
        call.add(new Storage(null, device, address, 0, 0, null), type.code(), packed, 0).run();
        return call.handle();
    }

    static int arrayLength(long length) {
        if (length > MAX_ARRAY_LENGTH) {
            throw new NoMemoryException("the result is too large for a Java array; work on a GPU, or in parts");
        }
        return (int)length;
    }

    private static int numberBytes(Buffer buffer) {
        return buffer instanceof DoubleBuffer || buffer instanceof LongBuffer ? Double.BYTES : Float.BYTES;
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

    /** Returns the CUDA stream of the calls that use this memory, or 0 if it asks for none. */
    long stream() {
        return stream;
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
