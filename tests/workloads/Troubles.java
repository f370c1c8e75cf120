import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** Has the trouble that each line of standard input names. */
public class Troubles {
    static volatile Object sink;
    static final List<Object> KEPT = new ArrayList<>();
    static final Object EVEN = new Object();
    static final Object ODD = new Object();

    static void churn(int kib) {
        for (int i = 0; i < kib; i++) {
            sink = new byte[1008];
        }
    }

    /** Goes on through OutOfMemoryErrors, as a server does. */
    static void repeat(String name, int restMillis, Stacks.Job job) {
        Stacks.start(name, () -> {
            while (true) {
                try {
                    job.run();
                } catch (OutOfMemoryError expected) {
                    Thread.sleep(200);
                }
                Thread.sleep(restMillis);
            }
        });
    }

    static void buffer() {
        KEPT.add(ByteBuffer.allocateDirect(256 << 10));
    }

    static void tryCrosswise(ReentrantLock own, ReentrantLock other, CyclicBarrier both)
            throws Exception {
        own.lock();
        both.await();
        if (other.tryLock(300, TimeUnit.MILLISECONDS)) {
            other.unlock();
        }
        own.unlock();
        both.await();
    }

    static void even() throws Exception {
        synchronized (EVEN) {
            Thread.sleep(1);
        }
    }

    static void odd() throws Exception {
        synchronized (ODD) {
            Thread.sleep(1);
        }
    }

    /** Short threads, whose names say which method they run. */
    static void replaceThreads() throws Exception {
        Semaphore room = new Semaphore(12);
        for (int i = 0; ; i++) {
            boolean isEven = i % 2 == 0;
            room.acquire();
            Stacks.start((isEven ? "even-" : "odd-") + i, () -> {
                if (isEven) even(); else odd();
                room.release();
            });
        }
    }

    static void plant(String trouble, int amount) throws Exception {
        switch (trouble) {
            case "churn": repeat("churner", 10, () -> churn(amount)); break;
            case "collect": System.gc(); break;
            case "counters":
                for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
                    System.out.println("COUNTED " + bean.getCollectionCount() + " " + bean.getCollectionTime());
                }
                break;
            case "keep":
                for (int i = 0; i < amount * 1024; i++) KEPT.add(new byte[1008]);
                churn(100 << 10);
                break;
            case "huge":
                for (int i = 0; i < amount; i++) KEPT.add(new byte[5 << 19]);
                break;
            case "flood":
                for (int i = 0; i < amount; i++) sink = new byte[5 << 19];
                break;
            case "survive":
                Object[] recent = new Object[amount * 1024];
                for (int i = 0; i < 20 * recent.length; i++) recent[i % recent.length] = new byte[1008];
                break;
            case "leak": repeat("leaker", 10, () -> { KEPT.add(new long[8 << 10]); churn(1000); }); break;
            case "classes":
                byte[] bytes = Shop.pluginBytes();
                repeat("loader", 0, () -> KEPT.add(new Shop.PluginLoader().load(bytes)));
                break;
            case "direct": repeat("buffers", 1, Troubles::buffer); break;
            case "crash": Shop.corrupt(); break;
            case "timed":
                ReentrantLock a = new ReentrantLock();
                ReentrantLock b = new ReentrantLock();
                CyclicBarrier both = new CyclicBarrier(2);
                repeat("timed-a", 0, () -> tryCrosswise(a, b, both));
                repeat("timed-b", 0, () -> tryCrosswise(b, a, both));
                break;
            case "replace": Stacks.start("starter", Troubles::replaceThreads); break;
            default: throw new IllegalArgumentException(trouble);
        }
    }

    public static void main(String[] args) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("READY");
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            plant(words[0], words.length > 1 ? Integer.parseInt(words[1]) : 0);
            System.out.println("DONE " + line);
        }
        System.exit(0);
    }
}
