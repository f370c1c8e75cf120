import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/**
 * Leaks memory outside the heap when a line on its standard input says so. It answers the Nth line
 * with "LEAKED N BYTES", where the bytes come from the JVM's own accounts or from plain counting.
 *
 * <pre>
 * buffers COUNT SIZE    direct buffers; the answer is all that their pool holds
 * threads COUNT         threads, each of which first fills its stack of 1 MiB
 * classes COUNT         classes with about 60 KB of code each
 * files COUNT SIZE DIR  mapped files, read once and deleted
 * metaspace 0           leaks nothing; the answer is what metaspace has committed
 * metaspace 1           the same for what is in use
 * </pre>
 */
public final class Leaks extends ClassLoader {
    private static final int STACK_SIZE = 1 << 20;
    private static final int CODE_SIZE = 60_000;
    private static final List<Object> KEPT = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        Leaks leaks = new Leaks();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        metaspace();
        System.out.println("READY");
        int answered = 0;
        for (String line; (line = input.readLine()) != null; ) {
            long bytes = leaks.leak(line.split(" "));
            System.out.println("LEAKED " + ++answered + " " + bytes);
        }
    }

    private long leak(String[] words) throws Exception {
        int count = Integer.parseInt(words[1]);
        switch (words[0]) {
            case "buffers":
                return leakBuffers(count, Integer.parseInt(words[2]));
            case "threads":
                return leakThreads(count);
            case "classes":
                return leakClasses(count);
            case "files":
                return leakFiles(count, Integer.parseInt(words[2]), new File(words[3]));
            case "metaspace":
                return count == 0 ? metaspace().getCommitted() : metaspace().getUsed();
            default:
                throw new IllegalArgumentException(words[0]);
        }
    }

    private static long leakBuffers(int count, int size) {
        for (int i = 0; i < count; i++) {
            KEPT.add(ByteBuffer.allocateDirect(size));
        }
        for (BufferPoolMXBean pool : ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)) {
            if (pool.getName().equals("direct")) {
                return pool.getMemoryUsed();
            }
        }
        throw new IllegalStateException("no pool of direct buffers");
    }

    private static int descend(long a, long b, long c, long d) {
        return descend(b, c, d, a) + 1;
    }

    private static long leakThreads(int count) throws InterruptedException {
        Semaphore filled = new Semaphore(0);
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(null, () -> fillStack(filled), "leaked-" + i, STACK_SIZE);
            thread.setDaemon(true);
            thread.start();
            filled.acquire();
        }
        return (long) count * STACK_SIZE;
    }

    private static void fillStack(Semaphore filled) {
        try {
            descend(1, 2, 3, 4);
        } catch (StackOverflowError expected) {
            filled.release();
        }
        while (true) {
            LockSupport.park();
        }
    }

    private static MemoryUsage metaspace() {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().equals("Metaspace")) {
                return pool.getUsage();
            }
        }
        throw new IllegalStateException("no metaspace pool");
    }

    private long leakClasses(int count) throws IOException {
        long before = metaspace().getUsed();
        for (int i = 0; i < count; i++) {
            byte[] file = classFile("Leaked" + KEPT.size());
            KEPT.add(defineClass(null, file, 0, file.length));
        }
        return metaspace().getUsed() - before;
    }

    /** A class with one static method, which is a long run of nop instructions. */
    private static byte[] classFile(String name) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(0xCAFEBABE);
        writeShorts(out, 0, 50, 8);
        for (String text : new String[] {name, "java/lang/Object", "idle", "()V", "Code"}) {
            out.writeByte(1);
            out.writeUTF(text);
        }
        for (int nameIndex = 1; nameIndex <= 2; nameIndex++) {
            out.writeByte(7);
            out.writeShort(nameIndex);
        }
        writeShorts(out, 0x21, 6, 7, 0, 0, 1); // public; its name and parent; one method
        writeShorts(out, 0x09, 3, 4, 1, 5); // public static; its name and type; its code
        out.writeInt(12 + CODE_SIZE);
        writeShorts(out, 0, 0);
        out.writeInt(CODE_SIZE);
        out.write(new byte[CODE_SIZE - 1]);
        out.writeByte(0xB1); // return
        writeShorts(out, 0, 0, 0);
        return bytes.toByteArray();
    }

    private static void writeShorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) {
            out.writeShort(value);
        }
    }

    private static long leakFiles(int count, int size, File folder) throws IOException {
        for (int i = 0; i < count; i++) {
            File path = File.createTempFile("leaked", ".bin", folder);
            try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
                file.setLength(size);
                KEPT.add(file.getChannel().map(FileChannel.MapMode.READ_ONLY, 0, size).load());
            }
            path.delete();
        }
        return (long) count * size;
    }
}
