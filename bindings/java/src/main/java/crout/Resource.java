package crout;

import java.lang.ref.Cleaner;

/**
 * Memory or factors that can be closed, also while another thread's call uses it: it is then freed when that call
 * ends.
 */
final class Resource {
    private static final Cleaner CLEANER = Cleaner.create();

    private final String closedMessage;
    private final Cleaner.Cleanable cleanable;
    private int users;
    private volatile boolean closed;

    /** {@code free}, unless it is null, runs once: after close, or else when this has become garbage. */
    Resource(String closedMessage, Runnable free) {
        this.closedMessage = closedMessage;
        this.cleanable = free == null ? null : CLEANER.register(this, free);
    }

    void requireOpen() {
        if (closed) {
            throw new IllegalStateException(closedMessage);
        }
    }

    synchronized void hold() {
        requireOpen();
        users++;
    }

    synchronized void letGo() {
        users--;
        freeIfUnused();
    }

    synchronized void close() {
        closed = true;
        freeIfUnused();
    }

    private void freeIfUnused() {
        if (closed && users == 0 && cleanable != null) {
            cleanable.clean();
        }
    }
}
