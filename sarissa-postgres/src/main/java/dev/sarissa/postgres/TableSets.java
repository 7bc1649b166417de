package dev.sarissa.postgres;

import dev.sarissa.StorageException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Finds the schema of Sarissa's three tables, whatever a role's search path says. The first role to need them makes them
 * in its own, and all roles use those.
 *
 * <p>An earlier release made a set for each search path, so a database may have several. A term then stays in the set that has
 * it, and new ones go to the oldest that the role may use.
 */
final class TableSets {
    private static final String FIND = """
            SELECT quote_ident(n.nspname), pg_table_is_visible(c.oid),
              has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
                AND has_table_privilege(c.oid, 'UPDATE')
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relname = 'sarissa_terms' AND c.relkind = 'r' AND c.relpersistence <> 't' ORDER BY c.oid""";

    /** It makes the first set, or completes the visible one. The lock keeps two first users from making one each. */
    private static final String CREATE = """
            DO $$ BEGIN
              PERFORM pg_advisory_xact_lock(hashtext('sarissa_terms'));
              IF (SELECT bool_or(pg_table_is_visible(oid) IS TRUE) FROM pg_class
                  WHERE relname = 'sarissa_terms' AND relkind = 'r' AND relpersistence <> 't') IS FALSE THEN
                RETURN;
              END IF;
              PERFORM set_config('search_path', relnamespace::regnamespace::text, true) FROM pg_class
              WHERE relname = 'sarissa_terms' AND pg_table_is_visible(oid);
              CREATE TABLE IF NOT EXISTS sarissa_terms (
                id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
                location text NOT NULL, table_id text NOT NULL, since bigint NOT NULL, token bigint NOT NULL,
                version bigint NOT NULL, turns text[] NOT NULL DEFAULT '{}',
                UNIQUE (table_id, since, token, location));
              CREATE TABLE IF NOT EXISTS sarissa_versions (
                term bigint REFERENCES sarissa_terms ON DELETE CASCADE, version bigint,
                mirrored boolean NOT NULL DEFAULT false, root bytea NOT NULL, nodes bytea NOT NULL,
                PRIMARY KEY (term, version));
              CREATE TABLE IF NOT EXISTS sarissa_claims (
                name text PRIMARY KEY, content bytea NOT NULL, claimed timestamptz NOT NULL DEFAULT now());
            END $$""";

    private static final String INCOMPLETE =
            "SELECT to_regclass('sarissa_versions') IS NULL OR to_regclass('sarissa_claims') IS NULL";

    private final Database database;
    private volatile List<TableSet> known = List.of();

    /** @param visible whether the role's search path leads to it */
    private record TableSet(String schema, boolean visible, boolean usable) {}

    TableSets(Database database) {
        this.database = database;
    }

    /** The quoted schemas of the sets that the role may use, oldest first. There is at least one. */
    List<String> schemas() {
        return sets().stream().map(TableSet::schema).toList();
    }

    /** The schema that has a term. It costs a statement only if there are several sets. */
    String ofTerm(Object... locationIdSinceToken) {
        List<TableSet> holders =
                holding("location = ? AND table_id = ? AND since = ? AND token = ?", locationIdSinceToken);
        if (holders.size() > 1 && !holders.get(0).visible()) {
            // Two writers that chose differently could each ratify the same version.
            throw new StorageException(
                    "Cannot use the coordinator %s: the schemas %s have copies of one sarissa_terms table. Rename or drop those that are not in use."
                            .formatted(
                                    database.address(),
                                    holders.stream().map(TableSet::schema).toList()));
        }
        return holders.get(0).schema();
    }

    /** The schema for a claim, whose name begins with its table's location. */
    String ofClaim(String name) {
        return holding("strpos(?, location || '/') = 1", name).get(0).schema();
    }

    /** The sets that have a matching term, the visible one first, or else the oldest set. */
    private List<TableSet> holding(String condition, Object... values) {
        List<TableSet> sets = sets();
        if (sets.size() == 1) {
            return sets;
        }
        String sql = IntStream.range(0, sets.size())
                .mapToObj(i -> "SELECT %s WHERE EXISTS (SELECT FROM %s.sarissa_terms WHERE %s)"
                        .formatted(i, sets.get(i).schema(), condition))
                .collect(Collectors.joining(" UNION ALL "));
        Object[] repeated = Collections.nCopies(sets.size(), List.of(values)).stream()
                .flatMap(List::stream)
                .toArray();
        List<TableSet> holders = new ArrayList<>();
        for (int i : database.run(sql, row -> row.getInt(1), repeated)) {
            holders.add(sets.get(i).visible() ? 0 : holders.size(), sets.get(i));
        }
        return holders.isEmpty() ? sets.subList(0, 1) : holders;
    }

    /** Looks for the sets again at their next use, as after a change of login or of server. */
    void forget() {
        known = List.of();
    }

    /** Makes the tables that have gone missing. A set that has only moved is left alone, as the role may not own it. */
    void repair() {
        forget();
        for (String schema : schemas()) {
            if (database.runIn(schema, INCOMPLETE, row -> row.getBoolean(1)).contains(true)) {
                database.runIn(schema, CREATE, row -> true);
            }
        }
    }

    private List<TableSet> sets() {
        List<TableSet> sets = known;
        if (!sets.isEmpty()) {
            return sets;
        }
        List<TableSet> found = find();
        if (found.isEmpty()) {
            database.run(CREATE, row -> true);
            found = find();
        }
        sets = found.stream().filter(TableSet::usable).toList();
        if (sets.isEmpty()) {
            throw denied(found.isEmpty() ? "SCHEMA" : found.get(0).schema());
        }
        known = sets;
        return sets;
    }

    private List<TableSet> find() {
        return database.run(FIND, row -> new TableSet(row.getString(1), row.getBoolean(2), row.getBoolean(3)));
    }

    private StorageException denied(String schema) {
        return new StorageException(
                "Cannot use the coordinator %1$s: permission denied for its tables in the schema %2$s. Have their owner run: GRANT USAGE ON SCHEMA %2$s TO %3$s; GRANT SELECT, INSERT, UPDATE, DELETE ON %2$s.sarissa_terms, %2$s.sarissa_versions, %2$s.sarissa_claims TO %3$s"
                        .formatted(
                                database.address(),
                                schema,
                                '"' + database.address().settings().get("user") + '"'));
    }
}
