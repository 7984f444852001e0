package crout;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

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

    /**
     * Returns the number of GPUs: 0 without a driver, or in a build without CUDA. GPUs keep CUDA's numbers, so a card
     * that crout can't run on counts if a usable one follows it. {@link #gpus} skips such a card.
     */
    public static int gpuCount() {
        return ask(Native.COUNT_GPUS);
    }

    /** Returns the GPUs that crout can run on. */
    public static List<Device> gpus() {
        return IntStream.range(0, gpuCount()).mapToObj(Device::gpu).filter(Device::exists).collect(Collectors.toList());
    }

    /** Returns this thread's current CUDA device if crout can run on it, or else the first usable GPU, or the CPU. */
    public static Device preferred() {
        return gpuCount() > 0 ? gpu(ask(Native.DEFAULT_GPU)) : CPU;
    }

    private static int ask(int operation) {
        Call call = new Call(Engine.DEFAULT, operation);
        call.run();
        return (int)call.handle();
    }

    private boolean exists() {
        Call call = new Call(Engine.DEFAULT, Native.DESCRIBE).handle(number);
        call.writeInts(Native.DEVICE_INTS);
        return call.runIfDeviceExists();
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
