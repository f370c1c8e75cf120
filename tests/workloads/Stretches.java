import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Field;
import jdk.test.whitebox.WhiteBox;
import sun.misc.Unsafe;

/**
 * Stretches MIB: extends one mapping to that size and touches it, prints GROWN, and then keeps
 * shrinking and extending its end. Each step also maps and unmaps another region. On a byte of
 * input it prints "STEPS N", "SLOW COUNT LONGEST" and "STALLS COUNT LONGEST", in nanoseconds.
 *
 * <p>A slow step took over 5 ms, for whatever reason. A stall is a step in which the thread went to
 * sleep, and lost over 5 ms that it spent neither on a CPU nor in the queue for one. No other thread
 * works, so only a lock that is held from outside does that.
 */
public final class Stretches {
    private static final long STEP = 256 << 10;
    private static final long SWING = 32 << 20;
    private static final long LIMIT = 5_000_000;

    private final WhiteBox box = new WhiteBox();
    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private final RandomAccessFile schedstat = new RandomAccessFile("/proc/thread-self/schedstat", "r");
    private final RandomAccessFile status = new RandomAccessFile("/proc/thread-self/status", "r");
    private final byte[] text = new byte[8192];
    private final long[] slow = new long[2];
    private final long[] stalls = new long[2];
    private final Unsafe unsafe;
    private final long base;
    private long steps;

    private Stretches(long size) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        unsafe = (Unsafe) field.get(null);
        base = box.NMTReserveMemory(size);
    }

    public static void main(String[] args) throws Exception {
        long size = Long.parseLong(args[0]) << 20;
        Stretches self = new Stretches(size);
        System.out.println("READY");
        for (long at = 0; at < size; at += STEP) {
            self.step(at, true);
        }
        System.out.println("GROWN");
        while (System.in.available() == 0) {
            for (long at = size - STEP; at >= size - SWING; at -= STEP) {
                self.step(at, false);
            }
            for (long at = size - SWING; at < size; at += STEP) {
                self.step(at, true);
            }
        }
        System.out.printf("STEPS %d%nSLOW %d %d%nSTALLS %d %d%nEND%n", self.steps, self.slow[0],
                self.slow[1], self.stalls[0], self.stalls[1]);
    }

    private void step(long at, boolean extend) throws IOException {
        long slept = sleeps();
        long queued = queued();
        long cpu = threads.getCurrentThreadCpuTime();
        long start = System.nanoTime();
        if (extend) {
            box.NMTCommitMemory(base + at, STEP);
        } else {
            box.NMTUncommitMemory(base + at, STEP);
        }
        box.NMTReleaseMemory(box.NMTReserveMemory(STEP), STEP);
        long elapsed = System.nanoTime() - start;
        long lost = elapsed - (threads.getCurrentThreadCpuTime() - cpu) - (queued() - queued);
        steps++;
        note(slow, elapsed);
        note(stalls, sleeps() > slept ? lost : 0);
        // Not timed: in a virtual machine, the first touch of a page can sleep for the host.
        if (extend) {
            unsafe.setMemory(base + at, STEP, (byte) 1);
        }
    }

    private static void note(long[] countAndLongest, long time) {
        countAndLongest[0] += time > LIMIT ? 1 : 0;
        countAndLongest[1] = Math.max(countAndLongest[1], time);
    }

    /** The second of its three numbers. */
    private long queued() throws IOException {
        schedstat.seek(0);
        return numberBefore(skipBack(schedstat.read(text) - 1, ' '));
    }

    /** From the line voluntary_ctxt_switches, which is near the end. */
    private long sleeps() throws IOException {
        status.seek(0);
        int at = status.read(text) - 1;
        while (!(text[at] == 'v' && text[at - 1] == '\n' && text[at + 1] == 'o')) {
            at--;
        }
        while (text[at] != '\n') {
            at++;
        }
        return numberBefore(at);
    }

    private int skipBack(int from, char to) {
        int at = from;
        while (text[at] != to) {
            at--;
        }
        return at;
    }

    private long numberBefore(int end) {
        long number = 0;
        long scale = 1;
        for (int at = end - 1; text[at] >= '0' && text[at] <= '9'; at--, scale *= 10) {
            number += scale * (text[at] - '0');
        }
        return number;
    }
}
