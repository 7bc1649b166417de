package dev.sarissa.spark.internal.session;

import dev.sarissa.Session;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import org.apache.spark.sql.internal.SQLConf;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The application's {@code spark.sarissa.*} settings, without that prefix. They travel with each task, and choose the
 * session that it shares with the JVM's other tasks.
 */
public record Settings(Map<String, String> values) implements Serializable {
    public static final String PREFIX = "spark.sarissa.";
    public static final String SKIP_UNSUPPORTED = "skip-unsupported-columns";

    /** The settings of the active Spark session, beneath a catalog's own. */
    public static Settings current(Map<String, String> overrides) {
        Map<String, String> values = new HashMap<>();
        CollectionConverters.asJava(SQLConf.get().getAllConfs()).forEach((key, value) -> {
            if (key.startsWith(PREFIX)) {
                values.put(key.substring(PREFIX.length()), value);
            }
        });
        values.putAll(overrides);
        return new Settings(Map.copyOf(values));
    }

    public boolean skipsUnsupportedColumns() {
        return new Options(values).flag(SKIP_UNSUPPORTED);
    }

    /** The session in which this JVM plans and commits. */
    public Session driverSession() {
        return Sessions.DRIVER.get(sessionProperties());
    }

    /** The session of this JVM's tasks. It is not the driver's even in local mode, so tasks behave as on a cluster. */
    public Session taskSession() {
        return Sessions.TASKS.get(sessionProperties());
    }

    private Map<String, String> sessionProperties() {
        Map<String, String> properties = new HashMap<>(values);
        properties.remove(SKIP_UNSUPPORTED);
        return properties;
    }

    /** Values may be secrets, and Spark prints its plans. */
    @Override
    public String toString() {
        return "settings " + new TreeSet<>(values.keySet());
    }
}
