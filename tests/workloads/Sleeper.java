import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.jar.JarFile;

/**
 * Does nothing until a line on its standard input says so.
 *
 * <pre>
 * exit N     end with that status
 * jar PATH   open a jar, then print OPENED
 * listen     open a free port on loopback, then print PORT and its number
 * spin       use CPU on a thread named "spinner"
 * </pre>
 */
public final class Sleeper {
    private static ServerSocket server;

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
            } else if (line.equals("spin")) {
                new Thread(() -> { while (System.nanoTime() != 0) { } }, "spinner").start();
            }
        }
        Thread.sleep(Long.MAX_VALUE);
    }
}
