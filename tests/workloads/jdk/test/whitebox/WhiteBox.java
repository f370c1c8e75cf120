package jdk.test.whitebox;

/**
 * The calls by which a test reserves memory that Native Memory Tracking knows of. The JVM binds them
 * only with -XX:+UnlockDiagnosticVMOptions -XX:+WhiteBoxAPI, and this class on the boot class path.
 */
public final class WhiteBox {
    static {
        registerNatives();
    }

    private static native void registerNatives();

    public native int getVMPageSize();

    public native long NMTReserveMemory(long size);

    public native void NMTCommitMemory(long address, long size);

    public native void NMTUncommitMemory(long address, long size);

    public native void NMTReleaseMemory(long address, long size);
}
