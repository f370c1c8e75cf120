import java.util.ArrayList;
import java.util.List;

/** On a line of input, keeps 48 MiB through three collections, and then prints DONE and waits. */
public final class Recolours {
    private static final List<Object> KEPT = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        System.out.println("READY");
        System.in.read();
        for (int round = 0; round < 3; round++) {
            for (int i = 0; i < 4096; i++) {
                KEPT.add(new Object[512]);
            }
            System.gc();
        }
        System.out.println("DONE");
        Thread.sleep(Long.MAX_VALUE);
    }
}
