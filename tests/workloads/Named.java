import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives names to things when a line on its standard input says so, then prints DONE and the line.
 *
 * <pre>
 * thread NAME   start a thread that allocates a little
 * main NAME     rename the main thread, of which the kernel is not told
 * map PATH      make a file of 4 MiB, and map it
 * </pre>
 */
public final class Named {
    static final List<Object> kept = new ArrayList<>();
    static volatile Object sink;

    static void allocate(Object started) {
        synchronized (started) {
            started.notify();
        }
        try {
            while (true) {
                sink = new byte[64 << 10];
                Thread.sleep(10);
            }
        } catch (InterruptedException e) {
            return;
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println("READY");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; ) {
            String name = line.substring(line.indexOf(' ') + 1);
            if (line.startsWith("thread ")) {
                Object started = new Object();
                synchronized (started) {
                    new Thread(() -> allocate(started), name).start();
                    started.wait();
                }
            } else if (line.startsWith("main ")) {
                Thread main = Thread.currentThread();
                Thread other = new Thread(() -> main.setName(name));
                other.start();
                other.join();
            } else if (line.startsWith("map ")) {
                FileChannel file = new RandomAccessFile(name, "rw").getChannel();
                kept.add(file.map(FileChannel.MapMode.READ_WRITE, 0, 4 << 20).load());
            }
            System.out.println("DONE " + line);
        }
        Thread.sleep(Long.MAX_VALUE);
    }
}
