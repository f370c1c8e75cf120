import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * Plants one fault, named as the finding that should rank first. Java 8 source.
 *
 *   java FLAGS Faults FAULT SECONDS
 *
 * Some faults need the flags that tests/slow/report_test.c gives them. Prints "READY pid" first.
 */
public final class Faults {
    private static final int MIB = 1 << 20;

    static final class Node {
        final Node next;

        Node(Node next) {
            this.next = next;
        }
    }

    static volatile Object sink;
    static final List<Object> kept = new ArrayList<Object>();
    static long end;

    static boolean running() {
        return System.nanoTime() < end;
    }

    static Node chain(int length) {
        Node head = null;
        for (int i = 0; i < length; i++) head = new Node(head);
        return head;
    }

    static void garbage(int bytes) {
        for (int i = 0; i < bytes / 4096; i++) sink = new byte[4096 - 16];
    }

    /** One long list is alive at each young collection, and cannot be copied in parallel. */
    static void longPause() throws InterruptedException {
        while (running()) {
            Node alive = chain(16 * MIB);
            garbage(256 * MIB);
            sink = alive;
            sink = null;
            Thread.sleep(1500);
        }
    }

    static void fullGc() throws InterruptedException {
        kept.add(chain(2 * MIB));
        while (running()) {
            Thread.sleep(1000);
            System.gc();
        }
    }

    /** Marking is slow, and garbage comes faster than a concurrent collector frees it. */
    static void outrun() {
        kept.add(chain(3 * MIB));
        while (running()) garbage(MIB);
    }

    static long spin(int rounds, long x) {
        for (int i = 0; i < rounds; i++) x = x * 6364136223846793005L + (x >>> 7) + i;
        return x;
    }

    /** A compiled loop over an int has no safepoint check, and another thread keeps collecting. */
    static void slowSafepoint() throws InterruptedException {
        Thread spinner = new Thread(() -> {
            for (int i = 0; i < 20000; i++) sink = spin(1000, i);
            while (running()) sink = spin(400 * MIB, 1);
        }, "spinner");
        spinner.start();
        while (running()) {
            garbage(16 * MIB);
            Thread.sleep(200);
        }
    }

    static void burnCpu() {
        while (running()) sink = spin(100000, 1);
    }

    static void hotAllocator() throws InterruptedException {
        Thread hot = new Thread(() -> {
            while (running()) garbage(MIB);
        }, "hot allocator");
        hot.start();
        while (running()) {
            garbage(MIB / 4);
            Thread.sleep(20);
        }
    }

    /** Keeps `bytes` a second for good, on the heap or off it, among ten times as much garbage. */
    static void leak(int bytes, boolean direct) throws InterruptedException {
        long start = System.nanoTime();
        int piece = 64 * 1024;
        while (running()) {
            while (kept.size() < (System.nanoTime() - start) / 1e9 * bytes / piece) {
                kept.add(direct ? ByteBuffer.allocateDirect(piece) : new byte[piece]);
                garbage(direct ? 0 : 10 * piece);
            }
            Thread.sleep(10);
        }
    }

    /** Loads and links every class of the JDK, which has to be 9 or later. */
    static void slowStart() throws Exception {
        Path modules = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules");
        for (Iterator<Path> files = Files.walk(modules).iterator(); files.hasNext() && running();) {
            Path file = files.next();
            if (file.toString().endsWith(".class")) {
                String name = file.subpath(2, file.getNameCount()).toString();
                try {
                    Class.forName(name.replace(".class", "").replace('/', '.'), false,
                            ClassLoader.getSystemClassLoader()).getDeclaredConstructors();
                } catch (ClassNotFoundException | LinkageError e) {
                    continue;
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println("READY " + ManagementFactory.getRuntimeMXBean().getName().split("@")[0]);
        end = System.nanoTime() + Long.parseLong(args[1]) * 1000000000L;
        switch (args[0]) {
        case "long-pause": longPause(); break;
        case "full-gc": fullGc(); break;
        case "pacing":
        case "allocation-stall": outrun(); break;
        case "slow-safepoint": slowSafepoint(); break;
        case "cpu-throttled": burnCpu(); break;
        case "hot-allocator": hotAllocator(); break;
        case "heap-leak": leak(4 * MIB, false); break;
        case "direct-memory-full": leak(12 * MIB, true); break;
        case "slow-start": slowStart(); break;
        default: throw new IllegalArgumentException("no such fault: " + args[0]);
        }
    }
}
