import heaptop.Probe;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Tags each slow request with what the collector had to do with it.
 *
 * <pre>
 * heaptop record -o run.heaptop --barriers -- \
 *     java -XX:+UseShenandoahGC -Xmx128m -cp build/src/agent/heaptop-probe.jar \
 *     examples/SlowRequests.java
 * </pre>
 */
public class SlowRequests {
    private static final long SLOW_NANOS = 2_000_000;
    private static final int REQUESTS = 20_000;
    private static final long[][] cache = new long[400_000][];

    public static void main(String[] arguments) {
        Probe before = new Probe();
        Probe after = new Probe();
        for (int request = 1; request <= REQUESTS; request++) {
            long start = System.nanoTime();
            before.update();
            handleRequest();
            after.update();
            long took = System.nanoTime() - start;
            if (took > SLOW_NANOS || request == REQUESTS) {
                System.out.printf(
                        "request %d took %.1f ms: cycle=%d phase=%s paced_ns=%s slow_paths=%s"
                                + " copied_bytes=%s%n",
                        request, took / 1e6, after.cycle(), after.phase(),
                        change(before.pacedNanos(), after.pacedNanos()),
                        change(before.slowPaths(), after.slowPaths()),
                        change(before.copiedBytes(), after.copiedBytes()));
            }
        }
    }

    /** Paced time falls back to 0 in each cycle while the JVM logs gc+stats. */
    private static String change(long before, long after) {
        return before == Probe.ABSENT || after < before ? "n/a" : Long.toString(after - before);
    }

    private static void handleRequest() {
        for (int i = 0; i < 200; i++) {
            int key = ThreadLocalRandom.current().nextInt(cache.length);
            if (cache[key] == null || ++cache[key][0] > 1) {
                cache[key] = new long[16];
            }
        }
    }
}
