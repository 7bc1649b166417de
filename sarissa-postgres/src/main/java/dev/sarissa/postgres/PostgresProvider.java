package dev.sarissa.postgres;

import dev.sarissa.spi.Coordinator;
import dev.sarissa.spi.CoordinatorProvider;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Opens {@code postgresql://host:port/database}, with one pool of connections for each database. */
public final class PostgresProvider implements CoordinatorProvider {
    private final Map<String, PostgresCoordinator> coordinators = new ConcurrentHashMap<>();

    @Override
    public boolean handles(String scheme) {
        return scheme.equals("postgresql") || scheme.equals("postgres");
    }

    /** Credentials in a URL serve the rest of the session, whose tables name the database without them. */
    @Override
    public Coordinator open(String url, Map<String, String> properties) {
        Address address = Address.parse(url, properties, System.getenv());
        Address bare = Address.parse(address.toString(), properties, System.getenv());
        PostgresCoordinator coordinator = coordinator(bare);
        coordinator.database().stopWithholding(bare);
        if (address.explicit()) {
            coordinator.database().logIn(address);
            coordinator.sets().forget();
        }
        return coordinator;
    }

    @Override
    public Coordinator openRecorded(String address, Map<String, String> properties) {
        return coordinator(Address.recorded(address, properties, System.getenv()));
    }

    private PostgresCoordinator coordinator(Address address) {
        return coordinators.computeIfAbsent(address.toString(), bare -> {
            Database database = new Database(address);
            return new PostgresCoordinator(database, new TableSets(database));
        });
    }

    @Override
    public void close() {
        coordinators.values().forEach(coordinator -> coordinator.database().close());
        coordinators.clear();
    }
}
