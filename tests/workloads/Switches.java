import java.io.BufferedReader;
import java.io.InputStreamReader;

/** For each line of input, prints "DONE NANOSECONDS": the best time of a virtual thread's yield. */
public class Switches {
    private static final int YIELDS = 5000;
    private static final int ROUNDS = 400;

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("READY");
        while (input.readLine() != null) {
            long best = Long.MAX_VALUE;
            for (int round = 0; round < ROUNDS; round++) {
                Runnable job = Switches::yieldOften;
                long start = System.nanoTime();
                ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
                        .invoke(null, job)).join();
                best = Math.min(best, System.nanoTime() - start);
            }
            System.out.println("DONE yield " + best / YIELDS);
        }
    }

    private static void yieldOften() {
        for (int i = 0; i < YIELDS; i++) {
            Thread.yield();
        }
    }
}
