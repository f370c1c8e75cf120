import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.GcInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.ThreadMXBean;
import com.sun.management.VMOption;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/**
 * Ten times a second, writes to standard error what the JVM's own interfaces say, under heaptop's
 * names: lines of "NAME=VALUE", then "@FROM TO", the times in ms between which they were read.
 * From JDK 9 it needs --add-opens for sun.management and sun.management.counter.
 */
public class Witness {
    /** A name, what to divide by, and the counters to add up. */
    static final String[] COUNTERS = {
        "safepoint.count 1 sun.rt.safepoints",
        // From JDK 13 on, the first leaves out the second.
        "safepoint.time 1e9 sun.rt.safepointTime"
            + (Double.parseDouble(System.getProperty("java.specification.version")) >= 13
                ? " sun.rt.safepointSyncTime" : ""),
        "safepoint.sync.time 1e9 sun.rt.safepointSyncTime",
        "class.loaded.bytes 1 sun.cls.loadedBytes sun.cls.sharedLoadedBytes",
        "class.load.time 1e9 sun.cls.time",
        "class.verify.time 1e9 sun.cls.classVerifyTime.self",
        "class.link.time 1e9 sun.cls.classLinkedTime.self",
        "class.init.time 1e9 sun.cls.classInitTime.self",
        "class.find.count 1 sun.classloader.findClasses",
        "class.find.time 1e9 sun.classloader.findClassTime",
        "jar.opened 1 sun.zip.zipFiles",
        "jar.open.time 1e9 sun.zip.zipFile.openTime",
        "jit.compiles 1 sun.ci.totalCompiles",
        "jit.failures 1 sun.ci.totalBailouts",
        "jit.invalidations 1 sun.ci.totalInvalidates",
        "jit.code.bytes 1 sun.ci.nmethodCodeSize",
        "tenuring.threshold 1 sun.gc.policy.tenuringThreshold",
        "tenuring.max_threshold 1 sun.gc.policy.maxTenuringThreshold",
        "tenuring.desired_survivor 1 sun.gc.policy.desiredSurvivorSize",
    };
    static final Map<Thread, String> introduced = new ConcurrentHashMap<>();

    final StringBuilder text = new StringBuilder(1 << 14);
    final byte[] bytes = new byte[1 << 14];
    final FileOutputStream out = new FileOutputStream(FileDescriptor.err);
    final CountDownLatch first = new CountDownLatch(1);
    final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    final HotSpotDiagnosticMXBean flags =
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    final List<MemoryPoolMXBean> pools = ManagementFactory.getMemoryPoolMXBeans();
    final List<BufferPoolMXBean> bufferPools =
            ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class);
    final List<GarbageCollectorMXBean> collectors =
            ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class);
    final String collector = collector();
    final Map<Long, Long> allocated = new HashMap<>();
    final Map<String, Object> counters = new HashMap<>();
    final String[][] sums = new String[COUNTERS.length][];
    final Method valueOf = Class.forName("sun.management.counter.Counter").getMethod("getValue");
    final boolean logIsShort = System.getProperty("java.version").startsWith("1.");
    long sweeps;

    Witness() throws Exception {
        for (int i = 0; i < sums.length; i++) sums[i] = COUNTERS[i].split(" ");
        // The JVM creates the counters of jars and loaders when they are first used.
        Audited.stir();
        Field management = Class.forName("sun.management.ManagementFactoryHelper").getDeclaredField("jvm");
        management.setAccessible(true);
        Method list = Class.forName("sun.management.VMManagement")
                .getMethod("getInternalCounters", String.class);
        Method nameOf = valueOf.getDeclaringClass().getMethod("getName");
        for (Object counter : (List<?>) list.invoke(management.get(null), ".*")) {
            counters.put((String) nameOf.invoke(counter), counter);
        }
    }

    /** Has the calling thread's figures told, under the kernel's id for it. */
    static void introduce() throws IOException {
        introduced.put(Thread.currentThread(),
                Files.readSymbolicLink(Paths.get("/proc/thread-self")).getFileName().toString());
    }

    static String collector() {
        String[][] signs = {{"G1", "G1"}, {"Shenandoah", "Shenandoah"}, {"ZGC", "ZGC"},
            {"PS ", "Parallel"}, {"ParNew", "CMS"}, {"Copy", "Serial"}, {"Epsilon", "Epsilon"}};
        String name = ManagementFactory.getGarbageCollectorMXBeans().get(0).getName();
        for (String[] sign : signs) if (name.startsWith(sign[0])) return sign[1];
        throw new IllegalStateException(name);
    }

    void say(String name, Object value) {
        text.append(name).append('=').append(value).append('\n');
    }

    void say(String column, String row, Object value) {
        text.append(column).append('[').append(row).append("]=").append(value).append('\n');
    }

    void flag(String name) {
        VMOption option = flags.getVMOption(name);
        say("flags.name", name, name);
        say("flags.value", name, option.getValue());
        say("flags.origin", name,
                option.getOrigin() == VMOption.Origin.VM_CREATION ? "command line" : "ergonomic");
    }

    void facts() {
        say("jvm.version", System.getProperty("java.version"));
        say("jvm.name", System.getProperty("java.vm.name"));
        say("jvm.vendor", System.getProperty("java.vm.vendor"));
        say("jvm.arguments", String.join(" ", ManagementFactory.getRuntimeMXBean().getInputArguments()));
        say("jvm.command", System.getProperty("sun.java.command"));
        say("process.name", System.getProperty("sun.java.command"));
        say("process.user", System.getProperty("user.name"));
        say("gc.collector", collector);
        say("gc.mode", pools.stream().filter(pool -> pool.getType() == MemoryType.HEAP).count() > 1
                ? "generational" : "single");
        say("direct.max", flags.getVMOption("MaxDirectMemorySize").getValue());
        say("regions.size[*]", flags.getVMOption("MaxHeapSize").getValue());
        for (String name : new String[] {"MaxDirectMemorySize", "ReservedCodeCacheSize"}) flag(name);
    }

    static String spaceOf(String pool) {
        String[][] signs = {{"Eden", "eden"}, {"G1 Survivor", "survivor"}, {"Old", "old"},
            {"Tenured", "old"}, {"Young", "young"}, {"Survivor", "from"}};
        for (String[] sign : signs) if (pool.contains(sign[0])) return sign[1];
        return "heap";
    }

    void memory() {
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        // On JDK 8, G1's pools lag by several regions.
        Runtime runtime = Runtime.getRuntime();
        boolean lags = logIsShort && collector.equals("G1");
        long used = lags ? runtime.totalMemory() - runtime.freeMemory() : heap.getUsed();
        say("heap.used", used);
        say("regions.used[*]", used);
        say("heap.committed", heap.getCommitted());
        say("heap.max", heap.getMax());
        for (MemoryPoolMXBean pool : pools) {
            MemoryUsage usage = pool.getUsage();
            if (pool.getType() == MemoryType.HEAP) {
                String space = spaceOf(pool.getName());
                say("spaces.name", space, space);
                say("spaces.used", space, usage.getUsed());
                say("spaces.committed", space, usage.getCommitted());
            } else if (pool.getName().equals("Metaspace")) {
                say("metaspace.used", usage.getUsed());
                say("metaspace.committed", usage.getCommitted());
            } else if (pool.getName().equals("Compressed Class Space")) {
                say("classspace.used", usage.getUsed());
                say("classspace.committed", usage.getCommitted());
            }
        }
        for (BufferPoolMXBean pool : bufferPools) {
            if (pool.getName().equals("direct")) {
                say("direct.used", pool.getMemoryUsed());
                say("direct.count", pool.getCount());
            }
        }
    }

    /** The short log of JDK 8 does not say when CMS is done. */
    void sweeps() {
        for (GarbageCollectorMXBean bean : collectors) {
            if (bean.getName().equals("ConcurrentMarkSweep") && bean.getCollectionCount() != sweeps) {
                sweeps = bean.getCollectionCount();
                GcInfo info = bean.getLastGcInfo();
                if (info != null) say("collected_for", info.getDuration());
            }
        }
    }

    void threads() {
        say("threads.live", threads.getThreadCount());
        say("threads.daemon", threads.getDaemonThreadCount());
        say("threads.peak", threads.getPeakThreadCount());
        say("threads.started", threads.getTotalStartedThreadCount());
        long[] ids = threads.getAllThreadIds();
        long[] totals = threads.getThreadAllocatedBytes(ids);
        for (int i = 0; i < ids.length; i++) allocated.merge(ids[i], Math.max(totals[i], 0), Math::max);
        long total = 0;
        for (long bytes : allocated.values()) total += bytes;
        say("alloc.total", total);
        introduced.forEach((thread, tid) -> {
            say("threads.tid", tid, tid);
            say("threads.name", tid, thread.getName());
            say("threads.pool", tid, thread.getName().replace('7', '*'));
            say("threads.role", tid, "app");
            say("threads.alloc_total", tid, threads.getThreadAllocatedBytes(thread.getId()));
            say("threads.cpu_time", tid, threads.getThreadCpuTime(thread.getId()) / 1e9);
        });
    }

    double counter(String name) throws Exception {
        Object counter = counters.get(name);
        return counter != null ? ((Long) valueOf.invoke(counter)).doubleValue() : Double.NaN;
    }

    void runtime() throws Exception {
        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        say("class.loaded", classes.getTotalLoadedClassCount());
        say("class.unloaded", classes.getUnloadedClassCount());
        say("jit.time", ManagementFactory.getCompilationMXBean().getTotalCompilationTime() / 1e3);
        say("uptime", ManagementFactory.getRuntimeMXBean().getUptime() / 1e3);
        for (String[] sum : sums) {
            double total = 0;
            for (int i = 2; i < sum.length; i++) total += counter(sum[i]);
            if (!Double.isNaN(total)) say(sum[0], total / Double.parseDouble(sum[1]));
        }
        say("gc.cause", valueOf.invoke(counters.get("sun.gc.lastCause")));
        if (counters.containsKey("sun.gc.generation.0.agetable.size")) {
            say("ages.age", "1", 1);
            say("ages.bytes", "1", counter("sun.gc.generation.0.agetable.bytes.01"));
            say("ages.bytes", "2", counter("sun.gc.generation.0.agetable.bytes.02"));
        }
    }

    void tell(long from, long to) throws IOException {
        text.append('@').append(from).append(' ').append(to).append('\n');
        for (int i = 0; i < text.length(); i++) bytes[i] = (byte) text.charAt(i);
        out.write(bytes, 0, text.length());
    }

    void testify() throws Exception {
        facts();
        tell(0, 0);
        for (;; Thread.sleep(100)) {
            try {
                text.setLength(0);
                long from = System.currentTimeMillis();
                memory();
                if (logIsShort) sweeps();
                threads();
                runtime();
                tell(from, System.currentTimeMillis() + 1);
                first.countDown();
            } catch (OutOfMemoryError full) {
                // The next reading vouches for a longer time.
            }
        }
    }

    /** Returns once it has spoken. */
    void start() throws InterruptedException {
        Thread thread = new Thread(() -> {
            try {
                testify();
            } catch (Exception failure) {
                throw new IllegalStateException(failure);
            }
        }, "witness");
        thread.setDaemon(true);
        thread.start();
        first.await();
    }
}
