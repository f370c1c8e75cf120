import java.util.Random;
import java.util.zip.Deflater;

/** Makes threads wait in one way, at known sites. `Waits KIND LIVE_MIB`; a line of input ends it. */
public class Waits {
    static volatile Object sink;
    static volatile boolean ending;
    static volatile long result;
    static Object[] live;

    static void start(String name, Stacks.Job job) {
        Stacks.start(name, () -> {
            while (!ending) {
                job.run();
            }
            Stacks.rest();
        });
    }

    static void hot() {
        sink = new byte[4000];
    }

    static void cold() {
        sink = new byte[4000];
    }

    /** Four fifths of the bytes come from hot(). */
    static void allocate(Random random) {
        if (random.nextInt(5) == 0) {
            cold();
        } else {
            hot();
        }
    }

    static void collect(Random random) throws Exception {
        Thread.sleep(30 + random.nextInt(100));
        System.gc();
    }

    /** A counted loop, which the compiler leaves without a safepoint. */
    static long grind(int rounds) {
        long hash = 1;
        for (int i = 0; i < rounds; i++) {
            hash = hash * 31 + (hash >>> 7) + i;
        }
        return hash;
    }

    static void large() throws Exception {
        sink = new byte[6 << 20];
        Thread.sleep(5);
    }

    static void deflate(byte[] input, byte[] output) {
        Deflater deflater = new Deflater(9);
        deflater.setInput(input);
        deflater.finish();
        deflater.deflate(output);
        deflater.end();
    }

    static synchronized void hold() throws Exception {
        Thread.sleep(20);
    }

    public static void main(String[] args) throws Exception {
        live = new Object[Integer.parseInt(args[1]) * 1024];
        for (int i = 0; i < live.length; i++) {
            Object[] chain = null;
            for (int link = 0; link < 40; link++) {
                chain = new Object[] {chain};
            }
            live[i] = chain;
        }
        Random random = new Random(1);
        if (args[0].equals("allocate") || args[0].equals("critical")) {
            for (int i = 0; i < 3; i++) {
                Random own = new Random(i);
                start("allocator-" + i, () -> allocate(own));
            }
        }
        if (args[0].equals("critical")) {
            byte[] input = new byte[2 << 20];
            byte[] output = new byte[3 << 20];
            random.nextBytes(input);
            start("deflater", () -> deflate(input, output));
        } else if (args[0].equals("collect")) {
            start("collector", () -> collect(random));
            start("bystander", () -> { sink = new byte[100]; Thread.sleep(1); });
        } else if (args[0].equals("lag")) {
            for (int i = 0; i < 20_000; i++) {
                result += grind(100);
            }
            start("grinder", () -> result += grind(60_000_000));
            start("bystander", () -> { result += grind(1000); Thread.sleep(1); });
            start("collector", () -> collect(random));
        } else if (args[0].equals("large")) {
            start("buffers", Waits::large);
        } else if (args[0].equals("convoy")) {
            for (int i = 0; i < 5; i++) {
                start("convoy-" + i, Waits::hold);
            }
        }
        System.out.println("READY");
        System.in.read();
        ending = true;
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            while (thread.getName().startsWith("allocator")
                && thread.getState() != Thread.State.WAITING) {
                Thread.sleep(1);
            }
        }
        System.out.println("ENDED");
        Stacks.rest();
    }
}
