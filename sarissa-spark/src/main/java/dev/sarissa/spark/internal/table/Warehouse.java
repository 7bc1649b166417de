package dev.sarissa.spark.internal.table;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.spark.internal.session.Settings;
import dev.sarissa.spi.ObjectStore;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.jspecify.annotations.Nullable;

/**
 * A directory or bucket prefix in which each table is a directory, and so is each namespace. A name that is itself an
 * absolute path or a URI stands for the table there.
 *
 * @param root null if the catalog takes only such names
 */
public record Warehouse(String catalog, @Nullable String root, Settings settings) {
    /** Keeps an empty namespace in being, as a bucket has no directories. */
    private static final String MARKER = "_sarissa-namespace";

    private static final Pattern LOCATION = Pattern.compile("(/|[A-Za-z][A-Za-z0-9+.-]*:/).*", Pattern.DOTALL);
    private static final Pattern PLAIN_NAME = Pattern.compile("(?!\\.|_sarissa)[^/\\\\\\p{Cntrl}]+");

    public static boolean isLocation(String name) {
        return LOCATION.matcher(name).matches();
    }

    public Session session() {
        return settings.driverSession();
    }

    public static List<String> parts(Identifier table) {
        return Stream.concat(Stream.of(table.namespace()), Stream.of(table.name()))
                .toList();
    }

    /** Whether these names could be those of a table or a namespace. */
    public boolean canName(List<String> names) {
        return (names.size() == 1 && isLocation(names.get(0)))
                || (root != null && names.stream().allMatch(PLAIN_NAME.asMatchPredicate()));
    }

    public String location(List<String> names) {
        if (names.size() == 1 && isLocation(names.get(0))) {
            return names.get(0);
        }
        if (root == null) {
            throw new InvalidInputException(
                    "The catalog '%s' has no warehouse. Set spark.sql.catalog.%s.warehouse, or name a table by its location."
                            .formatted(catalog, catalog));
        }
        if (!canName(names)) {
            throw new InvalidInputException(
                    "%s cannot be the name of a directory. Use no slash or control character, and start with neither '.' nor '_sarissa'."
                            .formatted(names));
        }
        return Stream.concat(Stream.of(root.replaceFirst("(?<=[^/])/+$", "")), names.stream())
                .collect(Collectors.joining("/"));
    }

    public Table open(List<String> names) {
        return session().open(location(names));
    }

    public boolean hasTable(List<String> names) {
        return !names.isEmpty() && canName(names) && session().exists(location(names));
    }

    /** What lies inside a table is no namespace. */
    public boolean hasNamespace(List<String> names) {
        if (names.isEmpty()) {
            return true;
        }
        if (!canName(names) || isLocation(names.get(0)) || isInsideTable(names)) {
            return false;
        }
        return store(names).size(MARKER).isPresent()
                || directories(names).anyMatch(child -> hasTable(child) || hasNamespace(child));
    }

    /** The location for a new table, which must not lie among another's files or hold other tables. */
    public String vacantLocation(List<String> names) {
        String location = location(names);
        if (isInsideTable(names.subList(0, names.size() - 1)) || hasNamespace(names)) {
            throw new InvalidInputException(
                    "%s is a namespace or lies inside a table. Choose another name.".formatted(names));
        }
        return location;
    }

    private boolean isInsideTable(List<String> names) {
        return IntStream.rangeClosed(1, names.size()).anyMatch(count -> hasTable(names.subList(0, count)));
    }

    /** The full names of the directories in a namespace. */
    public Stream<List<String>> directories(List<String> namespace) {
        if (root == null) {
            return Stream.empty();
        }
        try (Stream<String> names = store(namespace).list("")) {
            return names
                    .filter(name -> name.endsWith("/"))
                    .map(name -> name.substring(0, name.length() - 1))
                    .filter(PLAIN_NAME.asMatchPredicate())
                    .sorted()
                    .map(name ->
                            Stream.concat(namespace.stream(), Stream.of(name)).toList())
                    .toList()
                    .stream();
        }
    }

    public void createNamespace(List<String> names) {
        if (isLocation(names.get(0)) || isInsideTable(names)) {
            throw new InvalidInputException(
                    "%s is a location or a table, so it cannot be a namespace. Choose another name.".formatted(names));
        }
        store(names).put(MARKER, new byte[0]);
    }

    /** Drops the namespace with all its tables and namespaces. Other files stay. */
    public void dropNamespace(List<String> names) {
        directories(names).forEach(child -> {
            if (hasTable(child)) {
                session().dropTable(location(child));
            } else if (hasNamespace(child)) {
                dropNamespace(child);
            }
        });
        store(names).delete(List.of(MARKER));
    }

    private ObjectStore store(List<String> names) {
        return session().store(location(names));
    }
}
