package dev.sarissa.postgres;

import dev.sarissa.StorageException;
import dev.sarissa.spi.Coordinator;
import dev.sarissa.spi.PutResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Keeps a row for each term, and one for each of its recent versions. Every call is one atomic statement. */
record PostgresCoordinator(Database database, TableSets sets) implements Coordinator {
    /** The first four parameters of every statement about a term. */
    private static final String TERM =
            "WITH term AS (SELECT * FROM sarissa_terms WHERE location = ? AND table_id = ? AND since = ? AND token = ?) ";

    /** A restore or a failover brings another server process, or other files for the table. */
    private static final String READ = TERM + """
            SELECT term.version, term.turns, v.version, v.mirrored,
              CASE WHEN v.mirrored AND v.version < term.version THEN ''::bytea ELSE v.root END, v.nodes,
              extract(epoch FROM pg_postmaster_start_time()) || ' ' || pg_relation_filenode('sarissa_terms')
            FROM term LEFT JOIN sarissa_versions v ON v.term = term.id AND v.version > ? ORDER BY v.version""";

    private static final String RATIFY = TERM + """
            , swapped AS (
              UPDATE sarissa_terms t SET version = t.version + 1 FROM term
              WHERE t.id = term.id AND t.version = ? RETURNING t.id, t.version),
            pruned AS (
              DELETE FROM sarissa_versions v USING swapped
              WHERE v.term = swapped.id AND v.mirrored AND v.version <= swapped.version - ?)
            INSERT INTO sarissa_versions (term, version, root, nodes)
            SELECT id, version, ?, ? FROM swapped RETURNING version""";

    private static final String MARK = TERM + """
            , marked AS (
              UPDATE sarissa_versions v SET mirrored = true FROM term
              WHERE v.term = term.id AND v.version = ANY (?) AND NOT v.mirrored)
            SELECT coalesce((
              SELECT min(v.version) - 1 FROM sarissa_versions v
              WHERE v.term = term.id AND NOT v.mirrored AND v.version <> ALL (?)), term.version)
            FROM term""";

    /** A writer that died leaves its claim, and its name may never be asked for again. */
    private static final String EXPIRE_CLAIMS = "DELETE FROM sarissa_claims WHERE claimed < now() - interval '7 days'";

    private static final Database.Row<Boolean> ANY = row -> true;

    @Override
    public String address() {
        return database.address().toString();
    }

    @Override
    public void enroll(Term term) {
        run(
                term,
                "INSERT INTO sarissa_terms (location, table_id, since, token, version) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                ANY,
                about(term, term.since()));
    }

    @Override
    public Optional<Ledger> read(Term term, long after) {
        List<Entry> entries = new ArrayList<>();
        return run(
                        term,
                        READ,
                        row -> {
                            if (row.getObject(3) != null) {
                                entries.add(
                                        new Entry(row.getLong(3), row.getBoolean(4), row.getBytes(5), row.getBytes(6)));
                            }
                            return new Ledger(
                                    row.getString(7),
                                    row.getLong(1),
                                    List.of((String[]) row.getArray(2).getArray()),
                                    entries);
                        },
                        about(term, after))
                .stream()
                .findFirst();
    }

    @Override
    public PutResult ratify(Term term, Entry entry) {
        String schema = repeating(() -> sets.ofTerm(about(term)));
        try {
            return database.runIn(
                                    schema,
                                    RATIFY,
                                    ANY,
                                    about(term, entry.version() - 1, MIRRORED_KEPT, entry.root(), entry.nodes()))
                            .isEmpty()
                    ? PutResult.EXISTS
                    : PutResult.CREATED;
        } catch (Database.NoAnswerException e) {
            return PutResult.UNKNOWN;
        }
    }

    @Override
    public OptionalLong markMirrored(Term term, List<Long> versions) {
        long[] numbers = versions.stream().mapToLong(Long::longValue).toArray();
        return run(term, MARK, row -> row.getLong(1), about(term, numbers, numbers)).stream()
                .mapToLong(Long::longValue)
                .findFirst();
    }

    @Override
    public void addTicket(Term term, String ticket) {
        run(
                term,
                TERM
                        + "UPDATE sarissa_terms t SET turns = array_append(array_remove(t.turns, ?::text), ?::text) FROM term WHERE t.id = term.id",
                ANY,
                about(term, ticket, ticket));
    }

    @Override
    public void removeTicket(Term term, String ticket) {
        run(
                term,
                TERM
                        + "UPDATE sarissa_terms t SET turns = array_remove(t.turns, ?::text) FROM term WHERE t.id = term.id",
                ANY,
                about(term, ticket));
    }

    @Override
    public void retire(String location, String tableId, long before) {
        for (String schema : repeating(sets::schemas)) {
            run(
                    () -> schema,
                    "DELETE FROM sarissa_terms WHERE location = ? AND table_id = ? AND since < ?",
                    ANY,
                    location,
                    tableId,
                    before);
            run(() -> schema, EXPIRE_CLAIMS, ANY);
        }
    }

    @Override
    public byte[] claim(String name, byte[] content) {
        run(() -> sets.ofClaim(name), EXPIRE_CLAIMS, ANY);
        return run(
                        () -> sets.ofClaim(name),
                        "INSERT INTO sarissa_claims VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET claimed = now() RETURNING content",
                        row -> row.getBytes(1),
                        name,
                        content)
                .get(0);
    }

    @Override
    public void release(String name, byte[] content) {
        run(() -> sets.ofClaim(name), "DELETE FROM sarissa_claims WHERE name = ? AND content = ?", ANY, name, content);
    }

    private static Object[] about(Term term, Object... more) {
        return Stream.concat(Stream.of(term.location(), term.tableId(), term.since(), term.token()), Stream.of(more))
                .toArray();
    }

    private <T> List<T> run(Term term, String sql, Database.Row<T> reader, Object... values) {
        return run(() -> sets.ofTerm(about(term)), sql, reader, values);
    }

    private <T> List<T> run(Supplier<String> schema, String sql, Database.Row<T> reader, Object... values) {
        return repeating(() -> database.runIn(schema.get(), sql, reader, values));
    }

    /** Runs statements that are safe to repeat. They are repeated once, on a new connection or after making the tables. */
    private <T> T repeating(Supplier<T> statements) {
        try {
            return statements.get();
        } catch (StorageException e) {
            sets.forget();
            if (Database.lacksTables(e)) {
                sets.repair();
            } else if (!(e instanceof Database.NoAnswerException)) {
                throw e;
            }
            return statements.get();
        }
    }
}
