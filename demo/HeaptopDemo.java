import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * A small service for heaptop to watch. It goes through calm, a burst, a crunch in which it
 * allocates faster than the collector can keep up, and a leak. Java 8 source, for -Xmx192m.
 */
public class HeaptopDemo {
    enum Phase {
        CALM(3), BURST(2), CRUNCH(7), RECOVERY(2), LEAK(46);

        final int seconds;

        Phase(int seconds) {
            this.seconds = seconds;
        }
    }

    /** Chains of small objects are slow to mark, so a collection lasts long enough to be seen. */
    static final class Link {
        final Link next;
        long key;
        long value;

        Link(Link next) {
            this.next = next;
        }
    }

    static final class Session {
        final byte[] cart = new byte[SESSION_BYTES];
    }

    static final int KIB = 1024;
    static final int MIB = 1024 * KIB;
    static final int SESSION_BYTES = 4 * KIB;
    static final int LINKS_PER_ENTRY = 128;
    static final int ENTRY_BYTES = LINKS_PER_ENTRY * 32;

    static final AtomicReferenceArray<Link> cache =
        new AtomicReferenceArray<>(48 * MIB / ENTRY_BYTES);
    static final Map<Integer, Session> SESSIONS = new ConcurrentHashMap<>();
    static volatile Phase phase = Phase.CALM;
    static volatile Object garbage;

    interface Work {
        void allocate(int bytes);
    }

    static Link newEntry() {
        Link entry = null;
        for (int i = 0; i < LINKS_PER_ENTRY; i++) {
            entry = new Link(entry);
        }
        return entry;
    }

    static Work buffersOf(int size) {
        return bytes -> {
            for (int done = 0; done < bytes; done += size) {
                garbage = new byte[size];
            }
        };
    }

    /** Replaces entries here and there, which leaves holes for the collector to compact. */
    static void refreshCache(int bytes) {
        for (int done = 0; done < bytes; done += ENTRY_BYTES) {
            cache.set(ThreadLocalRandom.current().nextInt(cache.length()), newEntry());
        }
    }

    static void importBatch(int bytes) {
        for (int done = 0; done < bytes; done += 16 * KIB) {
            garbage = new byte[16 * KIB];
        }
    }

    /** Nobody ever logs out, until the story starts again. */
    static void logIn(int bytes) {
        for (int done = 0; done < bytes; done += SESSION_BYTES) {
            SESSIONS.put(SESSIONS.size(), new Session());
        }
    }

    /** A thread that works about every {@code restMillis}, at one rate in MiB/s for each phase. */
    static void start(String name, Work work, int restMillis, double... rates) {
        Thread thread = new Thread(() -> {
            while (true) {
                double jitter = 0.7 + 0.6 * ThreadLocalRandom.current().nextDouble();
                work.allocate((int) (jitter * rates[phase.ordinal()] * MIB * restMillis / 1000));
                rest(restMillis);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
    }

    static void rest(int millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < cache.length(); i++) {
            cache.set(i, newEntry());
        }
        start("http-worker-1", buffersOf(2 * KIB), 20, 8, 24, 30, 6, 6);
        start("http-worker-2", buffersOf(2 * KIB), 25, 6, 20, 24, 5, 5);
        start("http-worker-3", buffersOf(1 * KIB), 30, 4, 14, 18, 3, 3);
        start("json-encoder", buffersOf(8 * KIB), 20, 10, 45, 40, 8, 8);
        start("cache-refresher", HeaptopDemo::refreshCache, 50, 2, 6, 10, 2, 2);
        start("report-builder", buffersOf(3 * MIB), 600, 4, 9, 9, 0, 0);
        start("batch-import", HeaptopDemo::importBatch, 150, 0, 0, 420, 0, 0);
        start("login", HeaptopDemo::logIn, 100, 0, 0, 0, 0, 1.6);
        while (true) {
            for (Phase next : Phase.values()) {
                phase = next;
                rest(next.seconds * 1000);
            }
            SESSIONS.clear();
        }
    }
}
