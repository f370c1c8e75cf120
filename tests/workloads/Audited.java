import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Takes its heap through the states named on standard input: idle, churning, growing and full.
 * "collect" asks for a collection. A Witness says all along what the JVM knows of itself.
 */
public class Audited {
    static final int CHUNK = 16 << 10;
    static final List<byte[]> kept = new ArrayList<>(1 << 15);
    static final List<ByteBuffer> buffers = new ArrayList<>();
    static final Object lock = new Object();
    static volatile String state = "idle";
    static volatile Object sink;

    interface Work {
        void run() throws Exception;
    }

    static void start(String name, Work work) {
        Thread thread = new Thread(() -> {
            try {
                Witness.introduce();
                work.run();
            } catch (Exception failure) {
                throw new IllegalStateException(failure);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
    }

    /** Allocates at a steady rate, and keeps a part until the heap holds `share` of its maximum. */
    static void allocate(String wanted, double mibPerSecond, double keptMibPerSecond, double share)
            throws InterruptedException {
        long most = (long) (share * Runtime.getRuntime().maxMemory() / CHUNK);
        for (long last = System.nanoTime(); state.equals(wanted); Thread.sleep(2)) {
            long now = System.nanoTime();
            double elapsed = Math.min(now - last, 10_000_000) / 1e9;
            last = now;
            try {
                for (int i = 0; i < elapsed * keptMibPerSecond * 64 && kept.size() < most; i++) {
                    kept.add(new byte[CHUNK - 16]);
                }
                for (int i = 0; i < elapsed * mibPerSecond * 1024; i++) sink = new byte[1008];
            } catch (OutOfMemoryError full) {
                for (int i = 0; i < 64; i++) kept.remove(kept.size() - 1);
                most = kept.size();
            }
        }
    }

    static void work() throws InterruptedException {
        boolean collects = !Witness.collector().equals("Epsilon");
        for (;;) {
            allocate("churning", collects ? 120 : 10, 0, 0);
            allocate("growing", collects ? 40 : 2, 20, 0.4);
            allocate("full", collects ? 1500 : 0, 200, collects ? 0.85 : 0.6);
            Thread.sleep(2);
        }
    }

    /** Moves the figures that allocation leaves alone. */
    static void stir() throws Exception {
        buffers.add(ByteBuffer.allocateDirect(1 << 20));
        URL jar = Audited.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar}, null)) {
            loader.loadClass("Sleeper");
        }
        new Thread(() -> {}).start();
    }

    public static void main(String[] arguments) throws Exception {
        start("sleeper", () -> Thread.sleep(Long.MAX_VALUE));
        start("pool-7", () -> { for (;;) LockSupport.park(); });
        start("allocator", Audited::work);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        synchronized (lock) {
            start("locked-out", () -> { synchronized (lock) { sink = lock; } });
            new Witness().start();
            System.out.println("READY");
            for (String line; (line = input.readLine()) != null;) {
                if (line.equals("collect")) {
                    System.gc();
                } else {
                    state = line;
                }
                if (line.equals("churning") || line.equals("growing")) stir();
            }
        }
    }
}
