import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Allocates arrays of 16 KiB on threads of each kind, as its standard input says, and then prints
 * "DONE KIND BYTES". BYTES is what ThreadMXBean counted, or for virtual threads the arrays' size. A
 * line is "KIND MEGABYTES", and each kind is the name of its site.
 */
public class Allocators {
    private static final com.sun.management.ThreadMXBean THREADS =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final int ARRAY = 16 << 10;
    private static final int HEADER = 16;
    private static final int ARRAYS_PER_TASK = 16;
    private static final AtomicLong counted = new AtomicLong();
    private static int threads;
    static volatile Object sink;

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String kind : new String[] {"busy", "ended", "idle"}) {
            run(kind, ARRAYS_PER_TASK);
        }
        System.out.println("READY");
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            counted.set(0);
            run(words[0], Integer.parseInt(words[1]) * ((1 << 20) / ARRAY));
            System.out.println("DONE " + words[0] + " " + counted.get());
        }
    }

    private static void run(String kind, int arrays) throws Exception {
        if (kind.equals("busy")) {
            count(() -> busy(arrays));
            return;
        }
        if (kind.equals("small")) {
            count(() -> small(arrays));
            return;
        }
        for (int i = 0; i < arrays / ARRAYS_PER_TASK; i++) {
            switch (kind) {
                case "ended": runEnded(); break;
                case "idle": runIdle(); break;
                case "virtual": runVirtual(); break;
                default: throw new IllegalArgumentException(kind);
            }
        }
    }

    private static void count(Runnable job) {
        long id = Thread.currentThread().getId();
        long before = THREADS.getThreadAllocatedBytes(id);
        job.run();
        counted.addAndGet(THREADS.getThreadAllocatedBytes(id) - before);
    }

    private static void runEnded() throws InterruptedException {
        Thread thread = new Thread(() -> count(Allocators::ended), "task-" + threads++);
        thread.start();
        thread.join();
    }

    private static void runIdle() throws InterruptedException {
        CountDownLatch done = new CountDownLatch(1);
        Thread thread = new Thread(() -> {
            count(Allocators::idle);
            done.countDown();
            for (;;) {
                LockSupport.park();
            }
        }, "idle-" + threads++);
        thread.setDaemon(true);
        thread.start();
        done.await();
    }

    private static void runVirtual() throws Exception {
        Runnable job = Allocators::virtual;
        ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, job))
                .join();
        counted.addAndGet(ARRAYS_PER_TASK * (ARRAY + HEADER));
    }

    private static void busy(int arrays) {
        for (int i = 0; i < arrays; i++) {
            sink = new byte[ARRAY];
        }
    }

    private static void small(int arrays) {
        for (int i = 0; i < arrays * (ARRAY / 128); i++) {
            sink = new byte[128 - HEADER];
        }
    }

    private static void ended() {
        for (int i = 0; i < ARRAYS_PER_TASK; i++) {
            sink = new byte[ARRAY];
        }
    }

    private static void idle() {
        for (int i = 0; i < ARRAYS_PER_TASK; i++) {
            sink = new byte[ARRAY];
        }
    }

    private static void virtual() {
        for (int i = 0; i < ARRAYS_PER_TASK; i++) {
            sink = new byte[ARRAY];
        }
    }
}
