package dev.sarissa.internal.metadata;

import dev.sarissa.internal.storage.object.MalformedException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A version's record of the coordinator that decides the next one.
 *
 * @param location where the table was when it was given the coordinator. Anywhere else it is a copy
 * @param since the version that named the coordinator; 0 in a draft
 * @param token tells this term from a rival attempt at the same version
 */
public record CoordinatorConfig(String address, String location, long since, long token) {
    private static final String ADDRESS = "coordinator";
    private static final String LOCATION = "coordinator.location";
    private static final String SINCE = "coordinator.since";
    private static final String TOKEN = "coordinator.token";

    static @Nullable CoordinatorConfig in(Map<String, String> properties) {
        String address = properties.get(ADDRESS);
        return address == null
                ? null
                : new CoordinatorConfig(
                        address,
                        properties.getOrDefault(LOCATION, ""),
                        number(properties, SINCE),
                        number(properties, TOKEN));
    }

    private static long number(Map<String, String> properties, String name) {
        try {
            return Long.parseLong(properties.getOrDefault(name, ""));
        } catch (NumberFormatException e) {
            throw new MalformedException("its property " + name + " is not a number");
        }
    }

    static Map<String, String> set(Map<String, String> properties, @Nullable CoordinatorConfig coordinator) {
        Map<String, String> next = new TreeMap<>(properties);
        List.of(ADDRESS, LOCATION, SINCE, TOKEN).forEach(next::remove);
        if (coordinator != null) {
            next.put(ADDRESS, coordinator.address);
            next.put(LOCATION, coordinator.location);
            next.put(SINCE, Long.toString(coordinator.since));
            next.put(TOKEN, Long.toString(coordinator.token));
        }
        return next;
    }
}
