import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import java.util.Properties;

/** Counts the changes of `items` with Debezium's embedded engine, and prints what `src/log.rs` asks for. */
public class Peer {
    private static long changes;
    private static double warmSeconds;

    public static void main(String[] arguments) throws Exception {
        boolean isPostgres = arguments[0].equals("postgres");
        String database = arguments[2];
        long warm = Long.parseLong(arguments[3]);
        long all = Long.parseLong(arguments[4]);

        Properties settings = new Properties();
        settings.put("name", "peer");
        settings.put("topic.prefix", "peer");
        settings.put("offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore");
        settings.put("database.hostname", "127.0.0.1");
        settings.put("database.port", arguments[1]);
        settings.put("database.user", "admin");
        settings.put("database.password", "secret");
        settings.put("tombstones.on.delete", "false");
        // Larger batches and one thread cost it the least CPU time.
        settings.put("max.batch.size", "8192");
        settings.put("max.queue.size", "32768");
        settings.put("record.processing.threads", "1");
        if (isPostgres) {
            settings.put("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
            settings.put("plugin.name", "pgoutput");
            settings.put("database.dbname", database);
            settings.put("database.sslmode", "disable");
            settings.put("slot.name", database);
            settings.put("table.include.list", "public.items");
        } else {
            settings.put("connector.class", "io.debezium.connector.mysql.MySqlConnector");
            settings.put("database.server.id", "77");
            settings.put("database.ssl.mode", "disabled");
            settings.put("database.allowPublicKeyRetrieval", "true");
            settings.put("database.connectionTimeZone", "UTC");
            settings.put("database.include.list", database);
            settings.put("include.schema.changes", "false");
            settings.put("schema.history.internal", "io.debezium.relational.history.MemorySchemaHistory");
        }

        // The records stay in Connect's own form, so that none is written as JSON.
        DebeziumEngine.create(Connect.class).using(settings).notifying((records, committer) -> {
            for (int record = 0; record < records.size(); record++) {
                count(warm, all);
            }
            if (!records.isEmpty()) {
                committer.markProcessed(records.get(records.size() - 1));
            }
            committer.markBatchFinished();
        }).using((isSuccess, message, error) -> {
            System.err.println(message);
            Runtime.getRuntime().halt(1);
        }).build().run();
    }

    private static void count(long warm, long all) {
        changes++;
        if (changes == 1) {
            System.out.println("ready");
        } else if (changes == warm) {
            warmSeconds = cpuSeconds();
        } else if (changes == all) {
            System.out.println(cpuSeconds() - warmSeconds);
            Runtime.getRuntime().halt(0);
        }
    }

    private static double cpuSeconds() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis() / 1000.0;
    }
}
