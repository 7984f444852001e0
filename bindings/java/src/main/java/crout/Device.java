package crout;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The CPU or a GPU: where a matrix is kept, or where work is done. */
public final class Device {
    /** The CPU, and host memory. */
    public static final Device CPU = new Device(-1);

    private static final int NAME_BYTES = 256;

    private final int number;

    private Device(int number) {
        this.number = number;
    }

    /** Returns the GPU with this CUDA device number. If it isn't there, using it throws {@link DeviceException}. */
    public static Device gpu(int number) {
        if (number < 0) {
            throw new IllegalArgumentException("GPUs are numbered from 0, so there is no GPU " + number);
        }
        return new Device(number);
    }

    /** Returns the number of usable GPUs: 0 without a driver, or in a build without CUDA. */
    public static int gpuCount() {
        Call call = new Call(Engine.DEFAULT, Native.COUNT_GPUS);
        call.run();
        return (int)call.handle();
    }

    /** Returns the first GPU if there is one, and otherwise the CPU. */
    public static Device preferred() {
        return gpuCount() > 0 ? gpu(0) : CPU;
    }

    /** Tells whether this is a GPU. */
    public boolean isGpu() {
        return number >= 0;
    }

    /** Returns the GPU's model, or a description of the CPU's BLAS. */
    public String name() {
        String padded = new String(describe().array(), 0, NAME_BYTES, StandardCharsets.UTF_8);
        return padded.substring(0, padded.indexOf(0));
    }

    /** Returns the size of the device's memory. */
    public long memoryBytes() {
        return describe().getLong(NAME_BYTES);
    }

    private ByteBuffer describe() {
        Call call = new Call(Engine.DEFAULT, Native.DESCRIBE).handle(number);
        int[] info = call.writeInts(Native.DEVICE_INTS);
        call.run();
        return Call.bytes(info, 0, Native.DEVICE_INTS);
    }

    int number() {
        return number;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Device && number == ((Device)other).number;
    }

    @Override
    public int hashCode() {
        return number;
    }

    @Override
    public String toString() {
        return isGpu() ? "cuda:" + number : "cpu";
    }
}
