import heaptop.Probe;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.CyclicBarrier;

/**
 * Two threads, walker-0 and walker-1, keep loading the same objects while Shenandoah moves them,
 * so that they copy many and race for some. All are long[LENGTH], which is the argument. Each line
 * of input is a number of collections to walk through; then each thread prints its probe.
 */
public class Barriers {
    private static final int LIVE_BYTES = 24 << 20;
    private static volatile boolean walking;
    static volatile long sink;

    public static void main(String[] arguments) throws Exception {
        int length = Integer.parseInt(arguments[0]);
        long[][] objects = new long[LIVE_BYTES / (8 * length + 16)][];
        for (int i = 0; i < objects.length; i++) {
            objects[i] = new long[length];
        }
        CyclicBarrier meeting = new CyclicBarrier(3);
        for (int i = 0; i < 2; i++) {
            Thread walker = new Thread(() -> serve(objects, meeting), "walker-" + i);
            walker.setDaemon(true);
            walker.start();
        }
        meeting.await();
        System.out.println("READY");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        int round = 0;
        for (String line; (line = input.readLine()) != null; ) {
            walking = true;
            meeting.await();
            Thread.sleep(50);
            for (int i = Integer.parseInt(line); i > 0; i--) {
                System.gc();
            }
            walking = false;
            meeting.await();
            System.out.println("DONE " + ++round);
        }
    }

    private static void serve(long[][] objects, CyclicBarrier meeting) {
        Probe probe = new Probe();
        try {
            meeting.await();
            for (int round = 1; ; round++) {
                meeting.await();
                while (walking) {
                    walk(objects);
                }
                probe.update();
                System.out.println(Thread.currentThread().getName() + " round " + round + ": "
                        + probe.slowPaths() + " " + probe.copies() + " " + probe.copiedBytes() + " "
                        + probe.abandonedCopies() + " " + probe.abandonedBytes() + " "
                        + probe.cycle() + " " + probe.pacedNanos() + " " + probe.phase());
                meeting.await();
            }
        } catch (Exception failure) {
            throw new IllegalStateException(failure);
        }
    }

    /** Backwards, as the collector's own threads go forwards. */
    private static void walk(long[][] objects) {
        long sum = 0;
        for (int i = objects.length - 1; i >= 0; i--) {
            sum += objects[i][0];
        }
        sink = sum;
    }
}
