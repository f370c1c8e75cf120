import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Times one kind of operation: java Throughput allocation|garbage|classes|h2
 *
 * Each line of standard input is a number of milliseconds to run for. The answer is
 * "RESULT n operations_per_second p99_seconds".
 */
public final class Throughput {
    interface Operation {
        void run(int number) throws Exception;
    }

    public static final class Payload { }

    private static Operation allocation(int survivors) {
        Object[] kept = new Object[survivors];
        return number -> {
            Map<Integer, String> map = new HashMap<>();
            for (int i = 0; i < 400; i++) map.put(i + number, "value " + i);
            kept[number % kept.length] = map;
        };
    }

    private static Operation classes() {
        URL[] jar = {Throughput.class.getProtectionDomain().getCodeSource().getLocation()};
        return number -> {
            try (URLClassLoader loader = new URLClassLoader(jar, null)) {
                Class.forName("Throughput$Payload", true, loader);
            }
        };
    }

    private static Operation database() throws Exception {
        int rows = 20000;
        Connection connection = DriverManager.getConnection("jdbc:h2:mem:");
        connection.createStatement().execute("create table item(id int primary key, price int)"
                + " as select x, x from system_range(0, " + rows + ")");
        PreparedStatement update = connection.prepareStatement("update item set price = ? where id = ?");
        PreparedStatement query =
                connection.prepareStatement("select sum(price) from item where id between ? and ?");
        return number -> {
            int id = (int) (number * 7919L % rows);
            update.setInt(1, number);
            update.setInt(2, id);
            update.executeUpdate();
            query.setInt(1, id);
            query.setInt(2, id + 100);
            try (ResultSet result = query.executeQuery()) {
                result.next();
            }
        };
    }

    public static void main(String[] args) throws Exception {
        Operation operation = args[0].equals("allocation") ? allocation(512)
                : args[0].equals("garbage") ? allocation(16)
                : args[0].equals("classes") ? classes() : database();
        long[] latencies = new long[1 << 21];
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("READY");
        int round = 0;
        for (String line; (line = input.readLine()) != null; ) {
            long start = System.nanoTime(), now = start, length = Long.parseLong(line) * 1000000;
            int count = 0;
            while (now - start < length && count < latencies.length) {
                long before = now;
                operation.run(count);
                now = System.nanoTime();
                latencies[count++] = now - before;
            }
            Arrays.sort(latencies, 0, count);
            System.out.println("RESULT " + ++round + " " + count * 1e9 / (now - start) + " "
                    + latencies[(int) (count * 0.99)] / 1e9 + " END");
        }
    }
}
