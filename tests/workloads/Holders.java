import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/**
 * A heap of known content, held in five ways, each with a class of its own.
 *
 * <p>Usage: Holders COUNT. Each way holds COUNT objects. Commands on standard input are answered
 * with "DONE n": "gc"; "churn MIB", to allocate so much a second in known shares; "leak COUNT", to
 * add so many to the map; "grow", to keep adding to it; "drop", which makes garbage of the
 * listeners; "chain", for a list of COUNT links whose head is a local variable, and always among
 * the newest objects; "share", for such a list at rest, into whose middle other threads point;
 * "renew", for an array of COUNT tickets, each of which is soon replaced; "soft", for COUNT
 * thumbnails behind soft references; and "virtual COUNT", for parked threads with a frame each.
 */
public class Holders {
    static final String SECRET = "value-that-must-not-leave-the-heap";

    static class Session {
        final byte[] data = new byte[200];
        final String token = SECRET;
    }

    static class Cache {
        static final Map<Integer, Session> entries = new HashMap<>();
    }

    static class Scratch {
        final long[] words = new long[20];
    }

    static class Task implements Runnable {
        final short[] input = new short[60];

        public void run() {}
    }

    static class Listener {
        final float[] state = new float[24];
    }

    static class Bus {
        final List<Listener> listeners = new ArrayList<>();
    }

    static class Row {
        final double[] cells = new double[8];
    }

    static class Thumbnail {}

    static final List<SoftReference<Thumbnail>> thumbnails = new ArrayList<>();

    static class Frame {}

    static void park(CountDownLatch started) {
        Frame frame = new Frame();
        started.countDown();
        while (true) {
            LockSupport.park();
            sink = frame;
        }
    }

    static void startVirtual(int count) throws Exception {
        CountDownLatch started = new CountDownLatch(count);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Runnable work = () -> park(started);
            threads.add((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
                .invoke(null, work));
        }
        started.await();
        for (Thread thread : threads) {
            while (thread.getState() != Thread.State.WAITING) {
                Thread.yield();
            }
        }
    }

    static class Order {
        long a, b, c, d, e, f;
    }

    static class Quote {
        long a, b, c, d, e, f, g, h, i, j, k, l, m, n;
    }

    static final Bus bus = new Bus();
    static final ThreadLocal<List<Scratch>> scratch = ThreadLocal.withInitial(ArrayList::new);
    static final ExecutorService executor = Executors.newSingleThreadExecutor();
    static volatile int churnMib;
    static volatile Object sink;

    static void rest() {
        while (true) {
            LockSupport.park();
        }
    }

    static void start(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
    }

    static void fillLocal(int count, CountDownLatch filled) {
        List<Row> rows = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            rows.add(new Row());
        }
        filled.countDown();
        while (true) {
            LockSupport.park();
            sink = rows.get(0);
        }
    }

    /** Of every 16 MiB: 8 in Order, 4 in Quote, and 4 in large boolean[]. */
    static void churn() {
        long due = System.nanoTime();
        for (int round = 0; ; round++) {
            if (churnMib == 0) {
                LockSupport.parkNanos(5_000_000);
                due = System.nanoTime();
                continue;
            }
            for (int i = 0; i < 2048; i++) {
                sink = new Order();
                if (i % 4 == 0) {
                    sink = new Quote();
                }
            }
            if (round % 4 == 0) {
                sink = round % 64 == 0 ? new boolean[1 << 20] : new boolean[(3 << 20) / 15];
            }
            due = Math.max(due + 250_000_000L / churnMib, System.nanoTime() - 20_000_000);
            LockSupport.parkNanos(due - System.nanoTime());
        }
    }

    static void leak(int count) {
        for (int i = 0; i < count; i++) {
            Cache.entries.put(Cache.entries.size(), new Session());
        }
    }

    static void grow() {
        while (true) {
            leak(5);
            LockSupport.parkNanos(1_000_000);
        }
    }

    static class Link {
        final Link next;

        Link(Link next) {
            this.next = next;
        }
    }

    static volatile Object spacer;

    static void chain(int count, CountDownLatch built) {
        Link head = null;
        for (int i = 0; i < count; i++) {
            head = new Link(head);
        }
        built.countDown();
        for (; ; head = new Link(head.next)) {
            java.util.concurrent.locks.LockSupport.parkNanos(5_000_000);
            for (int i = 0; i < 100; i++) {
                spacer = new byte[1000];
            }
        }
    }

    static void hold(String name, Link link) throws InterruptedException {
        Link[] handed = {link};
        CountDownLatch taken = new CountDownLatch(1);
        start(name, () -> {
            Link held = handed[0];
            handed[0] = null;
            taken.countDown();
            while (true) {
                LockSupport.park();
                sink = held.getClass();
            }
        });
        taken.await();
    }

    static Void share(int count) throws InterruptedException {
        Link head = null;
        Link late = null;
        for (int i = 0; i < count; i++) {
            head = new Link(head);
            if (i == count / 4) {
                hold("early visitor", head);
            } else if (i == count / 2) {
                late = head;
            }
        }
        hold("owner", head);
        hold("late visitor", late);
        return null;
    }

    static class Ticket {}

    static Ticket[] tickets;

    static void renew(int count) {
        tickets = new Ticket[count];
        while (true) {
            for (int i = 0; i < count; i++) {
                tickets[i] = new Ticket();
                for (int garbage = 0; garbage < 8; garbage++) {
                    sink = new Order();
                }
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        int count = Integer.parseInt(arguments[0]);
        CountDownLatch filled = new CountDownLatch(2);
        leak(count);
        executor.execute(Holders::rest);
        for (int i = 0; i < count; i++) {
            bus.listeners.add(new Listener());
            executor.execute(new Task());
        }
        start("worker-1", () -> {
            for (int i = 0; i < count; i++) {
                scratch.get().add(new Scratch());
            }
            filled.countDown();
            rest();
        });
        start("importer", () -> fillLocal(count, filled));
        start("password=" + SECRET, Holders::churn);
        filled.await();
        System.out.println("READY");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        int done = 0;
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            if (words[0].equals("gc")) {
                System.gc();
            } else if (words[0].equals("churn")) {
                churnMib = Integer.parseInt(words[1]);
            } else if (words[0].equals("leak")) {
                leak(Integer.parseInt(words[1]));
            } else if (words[0].equals("grow")) {
                start("grower", Holders::grow);
            } else if (words[0].equals("renew")) {
                start("renewer", () -> renew(count));
            } else if (words[0].equals("soft")) {
                for (int i = 0; i < count; i++) {
                    thumbnails.add(new SoftReference<>(new Thumbnail()));
                }
            } else if (words[0].equals("virtual")) {
                startVirtual(Integer.parseInt(words[1]));
            } else if (words[0].equals("drop")) {
                bus.listeners.clear();
            } else if (words[0].equals("chain")) {
                CountDownLatch built = new CountDownLatch(1);
                start("chain", () -> chain(count, built));
                built.await();
            } else if (words[0].equals("share")) {
                // On a thread that ends, so that no other stack has seen the list.
                Thread thread = new Thread(new FutureTask<>(() -> share(count)));
                thread.start();
                thread.join();
            }
            System.out.println("DONE " + ++done);
        }
        System.exit(0);
    }
}
