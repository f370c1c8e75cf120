import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Allocates as its standard input says, each kind in a method of its own, and then prints
 * "DONE KIND BYTES": what the JVM itself counted. A line is "KIND MEGABYTES".
 */
public class Sites {
    private static final com.sun.management.ThreadMXBean THREADS =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final Random random = new Random(1);
    private static final List<long[]> leaked = new ArrayList<>();
    static volatile Object sink;

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        allocated();
        System.out.println("READY");
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            long start = allocated();
            long end = start + (Long.parseLong(words[1]) << 20);
            do {
                run(words[0]);
            } while (allocated() < end);
            System.out.println("DONE " + words[0] + " " + (allocated() - start));
        }
    }

    private static long allocated() {
        return THREADS.getThreadAllocatedBytes(Thread.currentThread().getId());
    }

    private static void run(String kind) {
        switch (kind) {
            case "small": small(); break;
            case "large": large(); break;
            case "mixed": mixed(); break;
            case "leak": leak(); break;
            case "release": leaked.clear(); break;
            case "collect": System.gc(); break;
            case "deep": deep(300); break;
            case "load": startLoad(); break;
            default: throw new IllegalArgumentException(kind);
        }
    }

    private static void small() {
        Object[] held = new Object[1];
        sink = held;
        for (int i = 0; i < 50_000; i++) {
            held[0] = new int[1];
        }
    }

    private static void large() {
        sink = new byte[300_000];
    }

    /** From 16 bytes to 256 KiB, each power of two as likely as the next. */
    private static void mixed() {
        for (int i = 0; i < 100; i++) {
            sink = new byte[(int) Math.pow(2, 4 + 14 * random.nextDouble())];
        }
    }

    private static void leak() {
        for (int i = 0; i < 100; i++) {
            leaked.add(new long[126]);
        }
    }

    private static void deep(int depth) {
        if (depth == 0) {
            sink = new char[100_000];
        } else {
            deep(depth - 1);
        }
    }

    /** Threads that allocate, collect, end and are replaced, for as long as the JVM runs. */
    private static void startLoad() {
        Thread starter = new Thread(() -> {
            for (int round = 0; ; round++) {
                Thread first = new Thread(Sites::burst, "load-" + round);
                first.start();
                burst();
                try {
                    first.join();
                } catch (InterruptedException stop) {
                    return;
                }
            }
        }, "starter");
        starter.setDaemon(true);
        starter.start();
    }

    private static void burst() {
        for (int i = 0; i < 20; i++) {
            mixed();
            java.util.concurrent.locks.LockSupport.parkNanos(2_000_000);
        }
    }
}
