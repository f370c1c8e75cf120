import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.jar.JarFile;

/**
 * Does nothing until a line on its standard input says so.
 *
 * <pre>
 * exit N     end with that status
 * jar PATH   open a jar, then print OPENED
 * listen     open a free port on loopback, then print PORT and its number
 * waste N    allocate that many KiB of garbage, then print WASTED and how often it has
 * gc         collect, then print COLLECTED
 * spin       use CPU on a thread named "spinner"
 * park N     start that many threads, named "parked-0" and so on, then print PARKED
 * wake N     let that one allocate a little, and print WOKEN, N and its total
 * </pre>
 */
public final class Sleeper {
    private static ServerSocket server;
    private static final List<Thread> PARKED = new ArrayList<Thread>();
    private static volatile Thread woken;
    private static volatile Object sink;
    private static int wastes;

    private static void park() {
        while (true) {
            LockSupport.park();
            if (woken == Thread.currentThread()) {
                sink = new byte[1000];
                woken = null;
            }
        }
    }

    private static void wake(int number) {
        Thread thread = woken = PARKED.get(number);
        LockSupport.unpark(thread);
        while (woken != null) Thread.yield();
        com.sun.management.ThreadMXBean bean =
                (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        System.out.println("WOKEN " + number + " " + bean.getThreadAllocatedBytes(thread.getId()) + " END");
    }

    public static void main(String[] args) throws Exception {
        System.out.println("READY");
        java.io.BufferedReader input =
                new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            if (line.startsWith("exit ")) {
                System.exit(Integer.parseInt(line.substring(5)));
            } else if (line.startsWith("jar ")) {
                new JarFile(line.substring(4)).close();
                System.out.println("OPENED");
            } else if (line.equals("listen")) {
                server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                System.out.println("PORT " + server.getLocalPort());
            } else if (line.startsWith("waste ")) {
                for (int left = Integer.parseInt(line.substring(6)); left > 0; left--) {
                    sink = new byte[1008];
                }
                System.out.println("WASTED " + ++wastes + " END");
            } else if (line.equals("gc")) {
                System.gc();
                System.out.println("COLLECTED");
            } else if (line.equals("spin")) {
                new Thread(() -> { while (System.nanoTime() != 0) { } }, "spinner").start();
            } else if (line.startsWith("park ")) {
                for (int i = 0; i < Integer.parseInt(line.substring(5)); i++) {
                    Thread thread = new Thread(null, Sleeper::park, "parked-" + PARKED.size(), 256 << 10);
                    PARKED.add(thread);
                    thread.start();
                }
                System.out.println("PARKED");
            } else if (line.startsWith("wake ")) {
                wake(Integer.parseInt(line.substring(5)));
            }
        }
        Thread.sleep(Long.MAX_VALUE);
    }
}
