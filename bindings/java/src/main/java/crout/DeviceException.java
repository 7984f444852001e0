package crout;

/** A device is missing or has failed, or the native library can't be loaded. */
public final class DeviceException extends CroutException {
    private static final long serialVersionUID = 1;

    DeviceException(String message, Throwable cause) {
        super(message, cause);
    }
}
