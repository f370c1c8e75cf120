package heaptop;

/**
 * What the collector is doing, and what it has cost the calling thread. Asking needs no safepoint
 * and allocates nothing. Keep one probe for each thread, and call {@link #update} for new figures.
 *
 * <p>The figures come from heaptop's agent. Each is {@link #ABSENT} while that is not loaded, or
 * where the JVM does not have it. A virtual thread gets those of its carrier.
 */
public final class Probe {
    public static final long ABSENT = -1;

    private static final int CYCLE = 0, PHASE = 1, PACED = 2, SLOW = 3, COPIES = 4;
    private static final int COPIED_BYTES = 5, ABANDONED = 6, ABANDONED_BYTES = 7, FIGURES = 8;
    private static final long RETRY_NANOS = 1_000_000_000L;

    private static volatile String[] phaseNames;
    private static volatile long nextTry = System.nanoTime();

    private final long[] figures = new long[FIGURES];

    /** Takes the calling thread's figures for the first time. */
    public Probe() {
        java.util.Arrays.fill(figures, ABSENT);
        update();
    }

    /** Takes the calling thread's figures anew, and returns this probe. */
    public Probe update() {
        if (isAvailable()) {
            read(figures);
        }
        return this;
    }

    /** Whether the agent is loaded. It may come later: this looks again once a second. */
    public static boolean isAvailable() {
        if (phaseNames == null && System.nanoTime() - nextTry >= 0) {
            connect();
        }
        return phaseNames != null;
    }

    /** The latest collection to have started, by the id that the GC log prints. */
    public long cycle() {
        return figures[CYCLE];
    }

    /** Shenandoah's name for its phase, such as "Concurrent Marking", or "idle"; else null. */
    public String phase() {
        long index = figures[PHASE];
        if (index == ABSENT) {
            return null;
        }
        return index < phaseNames.length ? phaseNames[(int) index] : "idle";
    }

    /** Time for which Shenandoah's pacer has held this thread back. */
    public long pacedNanos() {
        return figures[PACED];
    }

    /** Slow paths of the load-reference barrier that this thread has taken. */
    public long slowPaths() {
        return figures[SLOW];
    }

    /** Slow paths in which it copied the object, and its copy was the one kept. */
    public long copies() {
        return figures[COPIES];
    }

    public long copiedBytes() {
        return figures[COPIED_BYTES];
    }

    /** Copies that it gave up because another thread was quicker. */
    public long abandonedCopies() {
        return figures[ABANDONED];
    }

    public long abandonedBytes() {
        return figures[ABANDONED_BYTES];
    }

    private static synchronized void connect() {
        if (phaseNames != null) {
            return;
        }
        try {
            String[] names = open();
            // The steps of a phase follow it, indented.
            for (int i = 1; i < names.length; i++) {
                names[i] = names[i].startsWith(" ") ? names[i - 1] : names[i];
            }
            phaseNames = names;
        } catch (UnsatisfiedLinkError notLoaded) {
            nextTry = System.nanoTime() + RETRY_NANOS;
        }
    }

    private static native String[] open();

    private static native void read(long[] figures);
}
