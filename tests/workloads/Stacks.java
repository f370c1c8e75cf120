import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Starts threads with known stacks and locks, as each line of standard input says. */
public class Stacks {
    static volatile Object sink;
    static volatile boolean resting;
    static volatile long spun;

    interface Job {
        void run() throws Throwable;
    }

    static Thread start(String name, Job job) {
        Thread thread = new Thread(() -> {
            try {
                job.run();
            } catch (Throwable failure) {
                failure.printStackTrace();
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void startAndAwaitRest(String name, Job job) throws Exception {
        Thread thread = start(name, job);
        while (thread.getState() == Thread.State.RUNNABLE) {
            Thread.sleep(1);
        }
    }

    public static void rest() {
        while (true) {
            LockSupport.park();
        }
    }

    static int inner(int n) {
        if (n < 0) {
            rest();
        }
        return n + 1;
    }

    static int middle(int n) {
        return inner(n) * 3;
    }

    static int outer(int n) {
        return middle(n) + 5;
    }

    static int recurse(int depth) {
        return depth == 0 ? inner(-1) : recurse(depth - 1) + 1;
    }

    static class Shape {
        int area(int n) {
            return outer(n);
        }
    }

    static class Circle extends Shape {
        @Override
        int area(int n) {
            return 3;
        }
    }

    static int measure(Shape shape, int n) {
        return shape.area(n) + 1;
    }

    /** Interpreted, compiled, inlined, deoptimised, native, reflected and deep frames. */
    static void kinds() throws Exception {
        startAndAwaitRest("interpreted", () -> recurse(3));
        startAndAwaitRest("compiled", () -> {
            Shape shape = new Shape();
            for (int i = 0; i < 30_000_000; i++) {
                spun += measure(shape, i % 1000);
            }
            measure(shape, -1);
        });
        sink = Class.forName("Stacks$Circle").getDeclaredConstructor().newInstance();
        startAndAwaitRest("deep", () -> recurse(300));
        startAndAwaitRest("deepest", () -> recurse(3000));
        startAndAwaitRest("reflected", () -> Stacks.class.getMethod("rest").invoke(null));
        startAndAwaitRest("handled", () -> MethodHandles.lookup()
            .findStatic(Stacks.class, "rest", MethodType.methodType(void.class)).invoke());
        startAndAwaitRest("sleeper", () -> Thread.sleep(Long.MAX_VALUE));
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Thread acceptor = start("acceptor", server::accept);
        while (acceptor.getStackTrace().length == 0 || !acceptor.getStackTrace()[0].isNativeMethod()
            || !acceptor.getStackTrace()[0].getMethodName().toLowerCase().contains("accept")) {
            Thread.sleep(1);
        }
        for (int i = 0; i < 3; i++) {
            startAndAwaitRest("twin-" + i, () -> recurse(5));
        }
    }

    static class Ledger {
        synchronized void hold() {
            rest();
        }

        static synchronized void holdClass() {
            rest();
        }
    }

    static void holdLock(java.util.concurrent.locks.Lock lock) {
        lock.lock();
        rest();
    }

    static void cross(Object first, Object second, CountDownLatch both) throws Exception {
        synchronized (first) {
            both.countDown();
            while (both.getCount() > 0) {
                Thread.yield();
            }
            synchronized (second) {
                sink = second;
            }
        }
    }

    static void locks() throws Exception {
        Ledger ledger = new Ledger();
        ReentrantLock lock = new ReentrantLock();
        ReentrantReadWriteLock shared = new ReentrantReadWriteLock();
        startAndAwaitRest("monitor-owner", ledger::hold);
        startAndAwaitRest("class-owner", Ledger::holdClass);
        startAndAwaitRest("lock-owner", () -> holdLock(lock));
        startAndAwaitRest("writer", () -> holdLock(shared.writeLock()));
        for (int i = 0; i < 2; i++) {
            startAndAwaitRest("monitor-waiter-" + i, ledger::hold);
            startAndAwaitRest("lock-waiter-" + i, () -> holdLock(lock));
        }
        startAndAwaitRest("class-waiter", Ledger::holdClass);
        startAndAwaitRest("reader", () -> holdLock(shared.readLock()));

        StringBuilder bell = new StringBuilder();
        startAndAwaitRest("notified", () -> {
            synchronized (bell) {
                bell.wait();
            }
        });
        startAndAwaitRest("notifier", () -> {
            synchronized (bell) {
                bell.notify();
                rest();
            }
        });
    }

    static void idle() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        for (int i = 0; i < 4; i++) {
            pool.submit(() -> 1).get();
        }
        startAndAwaitRest("latched", () -> new CountDownLatch(1).await());
        startAndAwaitRest("permit", () -> new Semaphore(0).acquire());
        startAndAwaitRest("watcher", () -> {
            synchronized (pool) {
                pool.wait();
            }
        });
    }

    /** One circle of two monitors, and one of a monitor and a ReentrantLock. */
    static void deadlocks() throws Exception {
        Object a = new Object();
        Object b = new Object();
        Object c = new Object();
        ReentrantLock lock = new ReentrantLock();
        CountDownLatch all = new CountDownLatch(4);
        Thread[] threads = {
            start("dead-a", () -> cross(a, b, all)),
            start("dead-b", () -> cross(b, a, all)),
            start("dead-c", () -> {
                lock.lock();
                cross(new Object(), c, all);
            }),
            start("dead-d", () -> {
                synchronized (c) {
                    cross(new Object(), new Object(), all);
                    lock.lock();
                }
            }),
        };
        for (Thread thread : threads) {
            while (thread.getState() == Thread.State.RUNNABLE) {
                Thread.sleep(1);
            }
        }
        startAndAwaitRest("behind", () -> cross(a, a, all));
    }

    static void left(int depth) {
        if (depth == 0) {
            LockSupport.parkNanos(1);
        } else {
            left(depth - 1);
        }
    }

    static void right(int depth) {
        if (depth == 0) {
            LockSupport.parkNanos(1);
        } else {
            right(depth - 1);
        }
    }

    static void turnLeft() {
        left(40);
    }

    static void turnRight() {
        right(40);
    }

    /** Comes to one depth by two paths in turn. A stack that mixes them never existed. */
    static void tear() {
        while (true) {
            LockSupport.unpark(Thread.currentThread());
            turnLeft();
            LockSupport.unpark(Thread.currentThread());
            turnRight();
            turnLeft();
            turnRight();
        }
    }

    /** Is loaded again and again, each time with another number in both of its names. */
    public static class Gen00000 implements Callable<Object> {
        @Override
        public Object call() {
            return run00000();
        }

        Object run00000() {
            LockSupport.parkNanos(2_000_000);
            return null;
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    /** The thread's own frames also spell the number, in ones and zeros. */
    static void spell(int number, int bits, Callable<?> last) throws Exception {
        if (bits == 0) {
            last.call();
        } else if ((number >> (bits - 1) & 1) == 1) {
            one(number, bits - 1, last);
        } else {
            zero(number, bits - 1, last);
        }
    }

    static void one(int number, int bits, Callable<?> last) throws Exception {
        spell(number, bits, last);
    }

    static void zero(int number, int bits, Callable<?> last) throws Exception {
        spell(number, bits, last);
    }

    static void unload() throws Exception {
        ByteArrayOutputStream model = new ByteArrayOutputStream();
        try (InputStream in = Stacks.class.getResourceAsStream("Stacks$Gen00000.class")) {
            for (int next = in.read(); next >= 0; next = in.read()) {
                model.write(next);
            }
        }
        String text = new String(model.toByteArray(), StandardCharsets.ISO_8859_1);
        for (int n = 1; ; n = n % 65535 + 1) {
            byte[] bytes =
                text.replace("00000", String.format("%05d", n)).getBytes(StandardCharsets.ISO_8859_1);
            spell(n, 16, (Callable<?>) new Loader().define(bytes).getConstructor().newInstance());
            if (n % 8 == 0) {
                System.gc();
            }
        }
    }

    static void churn() {
        Object[] kept = new Object[20_000];
        for (int i = 0; ; i++) {
            kept[i % kept.length] = new byte[500];
            if (i % 200_000 == 0) {
                System.gc();
            }
            if (i % 2000 == 0) {
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    static void virtual(int count) throws Exception {
        java.lang.reflect.Method begin = Thread.class.getMethod("startVirtualThread", Runnable.class);
        for (int i = 0; i < count; i++) {
            begin.invoke(null, (Runnable) Stacks::rest);
        }
        CountDownLatch mounted = new CountDownLatch(1);
        // A native frame keeps it on its carrier.
        begin.invoke(null, (Runnable) () -> {
            Thread.currentThread().setName("pinned");
            sink = mounted;
            sink = Pinned.VALUE;
        });
        mounted.await();
    }

    static class Pinned {
        static final Object VALUE = new Object();

        static {
            ((CountDownLatch) sink).countDown();
            rest();
        }
    }

    public static void main(String[] args) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("READY");
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            switch (words[0]) {
                case "kinds": kinds(); break;
                case "locks": locks(); break;
                case "idle": idle(); break;
                case "deadlocks": deadlocks(); break;
                case "tear": start("tearer", Stacks::tear); break;
                case "unload": start("unloader", Stacks::unload); break;
                case "churn": start("churner", Stacks::churn); break;
                case "virtual": virtual(Integer.parseInt(words[1])); break;
                case "spin": start("spinner", () -> { while (!resting) { spun++; } }); break;
                case "many":
                    for (int i = 0; i < Integer.parseInt(words[1]); i++) {
                        int depth = 20 + i % 20;
                        startAndAwaitRest("many-" + i, () -> recurse(depth));
                    }
                    break;
                default: throw new IllegalArgumentException(line);
            }
            System.out.println("DONE " + line);
        }
        System.exit(0);
    }
}
