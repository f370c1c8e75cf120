import java.util.ArrayList;
import java.util.List;

/**
 * Takes G1 through every sort of pause, over and over: it churns a live set of half the heap, and
 * then fills the heap until it runs out. Java 8 source.
 */
public class Squeeze {
    public static void main(String[] arguments) throws Exception {
        byte[][] live = new byte[(int) (Runtime.getRuntime().maxMemory() / 2 / 4096)][];
        java.util.Random random = new java.util.Random(1);
        System.out.println("READY");
        for (;;) {
            for (int i = 0; i < 16 * live.length; i++) {
                byte[] made = new byte[4080];
                if (i % 4 == 0) live[random.nextInt(live.length)] = made;
                if (i % 128 == 0) Thread.sleep(1);
            }
            List<byte[]> hoard = new ArrayList<>();
            try {
                for (;;) {
                    hoard.add(new byte[4080]);
                    if (hoard.size() % 64 == 0) Thread.sleep(2);
                }
            } catch (OutOfMemoryError full) {
                hoard = null;
            }
        }
    }
}
