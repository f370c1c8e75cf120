import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import jdk.test.whitebox.WhiteBox;
import sun.misc.Unsafe;

/**
 * Reserves, commits, uncommits and releases memory as lines on its standard input say, and answers
 * the Nth line with "DID N NUMBER". Regions are numbered from 0, and all sizes are in pages.
 *
 * <pre>
 * reserve PAGES                      answers with the address
 * commit|uncommit|touch REGION FIRST PAGES
 * release REGION
 * churn ROUNDS PARTS PAGES           answers with this thread's CPU time, in nanoseconds
 * elapsed                            answers with the nanoseconds that the last churn lasted
 * </pre>
 *
 * A round of churn reserves a region, commits every other one of its 2 * PARTS parts, uncommits
 * those, and releases it.
 */
public final class Reservations {
    private final WhiteBox box = new WhiteBox();
    private final long page = box.getVMPageSize();
    private final List<long[]> regions = new ArrayList<>();
    private long elapsed;

    public static void main(String[] args) throws Exception {
        Reservations reservations = new Reservations();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("READY");
        int answered = 0;
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            long[] numbers = new long[3];
            for (int i = 1; i < words.length; i++) {
                numbers[i - 1] = Long.parseLong(words[i]);
            }
            long answer = reservations.obey(words[0], numbers[0], numbers[1], numbers[2]);
            System.out.println("DID " + ++answered + " " + answer);
        }
    }

    private long obey(String verb, long a, long b, long c) throws Exception {
        if (verb.equals("reserve")) {
            long address = box.NMTReserveMemory(a * page);
            regions.add(new long[] {address, a * page});
            return address;
        }
        if (verb.equals("churn")) {
            return churn(a, b, c * page);
        }
        if (verb.equals("elapsed")) {
            return elapsed;
        }
        long[] region = regions.get((int) a);
        long address = region[0] + b * page;
        switch (verb) {
            case "commit":
                box.NMTCommitMemory(address, c * page);
                break;
            case "uncommit":
                box.NMTUncommitMemory(address, c * page);
                break;
            case "touch":
                touch(address, c * page);
                break;
            case "release":
                box.NMTReleaseMemory(region[0], region[1]);
                break;
            default:
                throw new IllegalArgumentException(verb);
        }
        return address;
    }

    private static void touch(long address, long size) throws ReflectiveOperationException {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        ((Unsafe) field.get(null)).setMemory(address, size, (byte) 1);
    }

    private long churn(long rounds, long parts, long size) {
        long before = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        long start = System.nanoTime();
        for (long round = 0; round < rounds; round++) {
            long base = box.NMTReserveMemory(2 * parts * size);
            for (long part = 0; part < parts; part++) {
                box.NMTCommitMemory(base + 2 * part * size, size);
            }
            for (long part = 0; part < parts; part++) {
                box.NMTUncommitMemory(base + 2 * part * size, size);
            }
            box.NMTReleaseMemory(base, 2 * parts * size);
        }
        elapsed = System.nanoTime() - start;
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - before;
    }
}
