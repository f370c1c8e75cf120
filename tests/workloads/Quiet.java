import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * Allocates on a few threads, says what the JVM counted for each, and then rests.
 *
 * <pre>
 * java Quiet [IDLE_THREADS]
 * </pre>
 *
 * Prints "THREAD key bytes" for the threads small, humongous, unicode and ended, then "READY".
 * Each line of input is a command, answered by "DONE n" for the nth:
 * gc, rename, drop (the kept arrays), keep MIB, waste MIB, churn (starts threads for ever),
 * stir (reads the kept arrays for ever).
 */
public final class Quiet {
    private static final int MIB = 1 << 20;
    private static final com.sun.management.ThreadMXBean BEAN =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final List<byte[]> KEPT = new ArrayList<byte[]>();
    private static volatile Object sink;
    private static volatile long endedBytes;

    private static void allocate(long bytes, int arraySize, int keepEvery) {
        for (long i = 0; i < bytes / arraySize; i++) {
            byte[] array = new byte[arraySize];
            sink = array;
            if (keepEvery > 0 && i % keepEvery == 0) KEPT.add(array);
        }
    }

    private static Thread start(String name, Runnable work) {
        Thread thread = new Thread(null, work, name, 256 << 10);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private static void rest() {
        while (true) LockSupport.park();
    }

    private static Thread allocateAndRest(String key, String name, Runnable work)
            throws InterruptedException {
        CountDownLatch done = new CountDownLatch(1);
        Thread thread = start(name, () -> {
            work.run();
            done.countDown();
            rest();
        });
        done.await();
        while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        System.out.println("THREAD " + key + " " + BEAN.getThreadAllocatedBytes(thread.getId()));
        return thread;
    }

    /** Each short-lived thread allocates 64 KiB. */
    private static void churn() {
        for (long n = 0; ; n++) {
            try {
                start("brief-" + n, () -> allocate(64 << 10, 1024, 0)).join();
            } catch (InterruptedException e) {
                return;
            }
        }
    }

    private static void stir() {
        for (int i = 0; ; i = (i + 7919) % KEPT.size()) KEPT.get(i)[0]++;
    }

    public static void main(String[] args) throws Exception {
        Thread small = allocateAndRest("small", "small-arrays-under-a-long-name",
                () -> allocate(24 * MIB, 1000, 2));
        allocateAndRest("humongous", "humongous", () -> allocate(20 * MIB, 5 * MIB, 2));
        allocateAndRest("unicode", "caf\u00e9 \u540d\u524d \ud83d\ude00\u001b[2J",
                () -> allocate(MIB, 100, 0));
        start("ended", () -> {
            allocate(16 * MIB, 1000, 0);
            endedBytes = BEAN.getThreadAllocatedBytes(Thread.currentThread().getId());
        }).join();
        System.out.println("THREAD ended " + endedBytes);
        for (int i = 0; args.length > 0 && i < Integer.parseInt(args[0]); i++) {
            start("idle-" + i, Quiet::rest);
        }
        synchronized (Quiet.class) {
            start("locked-out", () -> {
                synchronized (Quiet.class) {
                    sink = null;
                }
            });
            System.out.println("READY");
            obey(small);
        }
    }

    private static void obey(Thread renamed) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        int count = 0;
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] words = line.split(" ");
            switch (words[0]) {
                case "gc": System.gc(); break;
                case "rename": renamed.setName("renamed-\u00e9"); break;
                case "drop": KEPT.clear(); break;
                case "keep": allocate(Long.parseLong(words[1]) * MIB, 100000, 1); break;
                case "waste": allocate(Long.parseLong(words[1]) * MIB, 1000, 0); break;
                case "churn": for (int i = 0; i < 3; i++) start("starter-" + i, Quiet::churn); break;
                case "stir": start("stirrer", Quiet::stir); break;
                default: throw new IllegalArgumentException(line);
            }
            System.out.println("DONE " + ++count);
        }
    }
}
