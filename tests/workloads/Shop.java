import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.Deflater;

/**
 * Tomcat in front of H2, on the loopback address. `Shop EMPTY_FOLDER LIVE_MIB` prints "READY URL". A
 * line of input then plants an incident, which the requests carry out at a pace set by the clock.
 */
public final class Shop {
    static final Map<Long, Quote> QUOTES = new ConcurrentHashMap<>();
    static final ThreadLocal<List<Draft>> DRAFTS = ThreadLocal.withInitial(ArrayList::new);
    static final Shop INSTANCE = new Shop();
    static final List<Object> PLUGINS = java.util.Collections.synchronizedList(new ArrayList<>());
    static final List<Object> BUFFERS = java.util.Collections.synchronizedList(new ArrayList<>());
    static final Object STOCK = new Object();
    static final Object TILL = new Object();
    static Object[] catalogue;
    static Object[] recent = new Object[1];

    final ConcurrentLinkedQueue<Order> backlog = new ConcurrentLinkedQueue<>();

    static volatile String incident = "";
    static volatile Object sink;
    static volatile long plantedAt;
    static String folder;
    static final AtomicLong steps = new AtomicLong();
    static final AtomicInteger clients = new AtomicInteger();
    static final CountDownLatch bothLocked = new CountDownLatch(2);
    static final ThreadLocal<Healthy.Client> database = new ThreadLocal<>();

    static final class Quote {
        final byte[] text = new byte[1000];
    }

    static final class Draft {
        final long[] lines = new long[125];
    }

    static final class Order {
        final int[] items = new int[250];
    }

    public static final class Plugin {
    }

    static final class PluginLoader extends ClassLoader {
        Class<?> load(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    /** The number of the next step, if so many a second are due; else -1. */
    static long due(double perSecond) {
        long done = steps.get();
        boolean isDue = done < (System.nanoTime() - plantedAt) / 1e9 * perSecond;
        return isDue && steps.compareAndSet(done, done + 1) ? done : -1;
    }

    static void export() {
        sink = new byte[3 << 20];
    }

    static void render() {
        for (int i = 0; i < 100; i++) {
            sink = new byte[8000];
        }
    }

    static void tidy() {
        System.gc();
    }

    static void restock() throws Exception {
        synchronized (STOCK) {
            Thread.sleep(15);
        }
    }

    static void transfer(Object first, Object second) throws Exception {
        synchronized (first) {
            bothLocked.countDown();
            bothLocked.await();
            synchronized (second) {
                sink = second;
            }
        }
    }

    static void corrupt() throws Exception {
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");
        Field field = unsafe.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        unsafe.getMethod("putAddress", long.class, long.class).invoke(field.get(null), 8L, 0L);
    }

    static byte[] pluginBytes() throws Exception {
        byte[] bytes = new byte[4096];
        try (java.io.InputStream in = Shop.class.getResourceAsStream("Shop$Plugin.class")) {
            return java.util.Arrays.copyOf(bytes, in.read(bytes));
        }
    }

    static void leak(String kind) throws Exception {
        for (long step; (step = due(kind.equals("classes") ? 1500 : 5000)) >= 0; ) {
            switch (kind) {
                case "map": QUOTES.put(step, new Quote()); break;
                case "local": DRAFTS.get().add(new Draft()); break;
                case "queue": INSTANCE.backlog.add(new Order()); break;
                case "classes": PLUGINS.add(new PluginLoader().load(pluginBytes())); break;
                case "direct": if (step % 64 == 0) BUFFERS.add(ByteBuffer.allocateDirect(64 << 10)); break;
                case "threads": if (step % 200 == 0) Stacks.start("mailer-" + step, Stacks::rest); break;
                default: if (step % 100 == 0) BUFFERS.add(new Deflater()); break;
            }
        }
    }

    /** For each request. True when the page is to leave a session behind. */
    public static boolean serve() throws Exception {
        if (database.get() == null) {
            database.set(Healthy.databaseClient(clients.getAndIncrement() % 4));
        }
        database.get().request();
        switch (incident) {
            case "": break;
            case "sessions": return due(300) >= 0;
            case "humongous": if (due(100) >= 0) export(); break;
            case "survivors":
                for (int i = 0; i < 20; i++) {
                    recent[ThreadLocalRandom.current().nextInt(recent.length)] = new byte[4000];
                }
                break;
            case "churn": render(); break;
            case "explicit": if (due(1) >= 0) tidy(); break;
            case "convoy": restock(); break;
            case "deadlock":
                long turn = steps.getAndIncrement();
                if (turn < 2) transfer(turn == 0 ? STOCK : TILL, turn == 0 ? TILL : STOCK);
                break;
            case "dump":
                if (due(0.3) > 0) {
                    Path dump = Paths.get(folder, "dump" + steps + ".hprof");
                    ManagementFactory.getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class)
                        .dumpHeap(dump.toString(), true);
                    Files.delete(dump);
                }
                break;
            case "crash": if (due(0.2) > 0) corrupt(); break;
            case "grind": break;
            default: leak(incident); break;
        }
        return false;
    }

    public static void main(String[] args) throws Exception {
        folder = args[0];
        catalogue = new Object[Integer.parseInt(args[1]) * 1024];
        for (int i = 0; i < catalogue.length; i++) {
            catalogue[i] = new String[] {new String(new char[480]), new String(new char[400])};
        }
        Healthy.fillDatabase();
        java.net.URL page = Healthy.startTomcat(folder, "<%@ page session='false' %><% if ((Boolean) "
            + "Class.forName(\"Shop\").getMethod(\"serve\").invoke(null)) "
            + "request.getSession().setAttribute(\"cart\", new double[2048]); %>");
        Healthy.webClient(page).request();
        for (int i = 0; i < 20_000; i++) {
            Waits.result += Waits.grind(100);
        }
        System.out.println("READY " + page);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            recent = new Object[words.length > 1 ? Integer.parseInt(words[1]) * 256 : 1];
            plantedAt = System.nanoTime();
            incident = words[0];
            if (incident.equals("grind")) {
                Stacks.start("pricing", () -> {
                    while (true) Waits.result += Waits.grind(400_000_000);
                });
            }
        }
        System.exit(0);
    }
}
