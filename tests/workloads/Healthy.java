import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.Random;

/**
 * A real server under a steady load from four clients. Java 8 source.
 *
 *   java -cp H2_JAR:...      Healthy h2
 *   java -cp TOMCAT_JARS:... Healthy tomcat EMPTY_FOLDER
 *
 * With -Dleaks=true each request to Tomcat leaves a session behind.
 *
 * Prints "READY pid" once requests succeed, then "SERVED count" each second. A failed request ends
 * it with status 1. Tomcat listens on the loopback address only, and H2 does not listen.
 */
public final class Healthy {
    private static final int CLIENTS = 4;
    private static final int ROWS = 20000;
    private static final String DATABASE = "jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1";
    private static final java.util.concurrent.atomic.AtomicLong served =
            new java.util.concurrent.atomic.AtomicLong();

    interface Client {
        void request() throws Exception;
    }

    static void fillDatabase() throws Exception {
        try (Connection connection = DriverManager.getConnection(DATABASE)) {
            connection.createStatement().execute("create table item(id int primary key, "
                    + "name varchar, stock int) as select x, 'item ' || x, 0 "
                    + "from system_range(0, " + ROWS + ")");
        }
    }

    static Client databaseClient(int index) throws Exception {
        Connection connection = DriverManager.getConnection(DATABASE);
        PreparedStatement update =
                connection.prepareStatement("update item set stock = stock + 1 where id = ?");
        PreparedStatement query = connection.prepareStatement(
                "select name, stock from item where id between ? and ? order by stock");
        Random random = new Random(index);
        return () -> {
            int id = random.nextInt(ROWS / CLIENTS) * CLIENTS + index;
            update.setInt(1, id);
            update.executeUpdate();
            query.setInt(1, id);
            query.setInt(2, id + 100);
            try (ResultSet rows = query.executeQuery()) {
                while (rows.next()) rows.getString(1);
            }
        };
    }

    /** Tomcat's jars are not there when this is compiled. */
    static Object call(Object target, String name, Object... arguments) throws Exception {
        Class<?>[] types = new Class<?>[arguments.length];
        for (int i = 0; i < types.length; i++) {
            types[i] = arguments[i] instanceof Integer ? int.class : String.class;
        }
        return target.getClass().getMethod(name, types).invoke(target, arguments);
    }

    static URL startTomcat(String folder, String head) throws Exception {
        Path site = Files.createDirectories(Paths.get(folder, "site")).toAbsolutePath();
        Files.write(site.resolve("index.jsp"), (head
                + "<% if (Boolean.getBoolean(\"resting\")) Thread.sleep(Long.MAX_VALUE); %><ul>"
                + "<% for (int i = 0; i < 200; i++) { %><li><%= i * i %></li><% } %></ul>").getBytes());
        Object tomcat = Class.forName("org.apache.catalina.startup.Tomcat").getConstructor().newInstance();
        call(tomcat, "setBaseDir", folder);
        call(tomcat, "setPort", 0);
        Object connector = call(tomcat, "getConnector");
        call(connector, "setProperty", "address", "127.0.0.1");
        call(tomcat, "addWebapp", "", site.toString());
        call(tomcat, "start");
        return new URL("http://127.0.0.1:" + call(connector, "getLocalPort") + "/index.jsp");
    }

    static Client webClient(URL page) {
        byte[] buffer = new byte[8192];
        return () -> {
            try (InputStream body = page.openConnection(java.net.Proxy.NO_PROXY).getInputStream()) {
                while (body.read(buffer) >= 0) continue;
            }
        };
    }

    static void keepAsking(Client client) {
        try {
            while (true) {
                client.request();
                served.incrementAndGet();
                Thread.sleep(2);
            }
        } catch (Exception e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    public static void main(String[] args) throws Exception {
        String head = Boolean.getBoolean("leaks")
                ? "<% session.setAttribute(\"cart\", new double[128]); %>" : "<%@ page session='false' %>";
        URL page = args[0].equals("tomcat") ? startTomcat(args[1], head) : null;
        if (page == null) fillDatabase();
        for (int i = 0; i < CLIENTS; i++) {
            Client client = page != null ? webClient(page) : databaseClient(i);
            client.request();
            new Thread(() -> keepAsking(client), "client-" + i).start();
        }
        System.out.println("READY " + ManagementFactory.getRuntimeMXBean().getName().split("@")[0]);
        for (long before = -1; ; before = served.get()) {
            Thread.sleep(1000);
            System.out.println("SERVED " + served.get());
            // With -Drests=N, the requests after the first N stay in the page for good.
            if (Boolean.getBoolean("resting") && served.get() == before) System.out.println("RESTING");
            if (served.get() > Long.getLong("rests", Long.MAX_VALUE)) System.setProperty("resting", "true");
        }
    }
}
