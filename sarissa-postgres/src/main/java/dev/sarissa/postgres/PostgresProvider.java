package dev.sarissa.postgres;

import dev.sarissa.spi.Coordinator;
import dev.sarissa.spi.CoordinatorProvider;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Opens {@code postgresql://host:port/database}, with one pool of connections for each database. */
public final class PostgresProvider implements CoordinatorProvider {
    private final Map<String, Database> databases = new ConcurrentHashMap<>();

    @Override
    public boolean handles(String scheme) {
        return scheme.equals("postgresql") || scheme.equals("postgres");
    }

    /** Credentials in a URL serve the rest of the session, whose tables name the database without them. */
    @Override
    public Coordinator open(String url, Map<String, String> properties) {
        Address address = Address.parse(url, properties, System.getenv());
        Database database = databases.computeIfAbsent(
                address.toString(), bare -> new Database(Address.parse(bare, properties, System.getenv())));
        if (address.explicit()) {
            database.logIn(address);
        }
        return new PostgresCoordinator(database);
    }

    @Override
    public void close() {
        databases.values().forEach(Database::close);
        databases.clear();
    }
}
