package dev.sarissa.server.internal.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sarissa.ConflictException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.NotFoundException;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.types.NearNames;
import dev.sarissa.work.RemoteJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The tables under the root that one caller reaches. This is the only place where a client's text becomes a location.
 *
 * @param tables a session remembers a table's latest version for as long as some handle on it lives
 * @param tableId the id of the only table that it opens, or empty for whichever has a name
 */
record Catalog(
        Session session,
        ObjectStore root,
        TableService.Reach reach,
        Grant grant,
        Cache<String, Table> tables,
        Cache<List<String>, RemoteJob> jobs,
        String tableId) {
    /** One directory's name, which means the same in a path and in a URI. */
    private static final Pattern NAME = Pattern.compile("[^._\\p{C}/\\\\%?#][^\\p{C}/\\\\%?#]*");

    private static final int NAME_BYTES_MAX = 255;
    private static final int HANDLES_MAX = 1024;
    private static final Duration TABLE_IDLE_MAX = Duration.ofSeconds(30);

    /** How long a job may go on taking work here after another process has aborted it. */
    private static final Duration JOB_LIFETIME = Duration.ofSeconds(2);

    static Catalog of(Session session, String location, TableService.Reach reach, Grant grant) {
        Cache<String, Table> tables = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumSize(HANDLES_MAX)
                .expireAfterAccess(TABLE_IDLE_MAX)
                .build();
        Cache<List<String>, RemoteJob> jobs = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumSize(HANDLES_MAX)
                .expireAfterWrite(JOB_LIFETIME)
                .build();
        ObjectStore root = session.store(location);
        if (isLocal(root) && Files.isRegularFile(Path.of(root.location()))) {
            throw new InvalidInputException("The root %s is a file. Give a directory.".formatted(root.location()));
        }
        if (session.exists(root.location())) {
            throw new InvalidInputException(
                    "%s is a table. Give the directory that holds it.".formatted(root.location()));
        }
        return new Catalog(session, root, reach, grant, tables, jobs, "");
    }

    private static boolean isLocal(ObjectStore root) {
        return !root.location().contains("://");
    }

    /** The catalog for one request. If that has a {@code table_id}, it finds no other table, whatever has the name by now. */
    Catalog boundTo(Request request) {
        String id = request.optionalText("table_id").orElse("");
        return new Catalog(session, root, reach, grant, tables, jobs, id);
    }

    private boolean isMeant(Table table) {
        return tableId.isEmpty() || tableId.equals(table.id());
    }

    /** The names of the tables, in order. */
    List<String> names() {
        return directories().stream()
                .filter(name -> session.exists(location(name)))
                .toList();
    }

    private List<String> directories() {
        try (Stream<String> entries = root.list("")) {
            return entries.filter(entry -> entry.endsWith("/"))
                    .map(entry -> entry.substring(0, entry.length() - 1))
                    .filter(name -> isName(name) && grant.reaches(name) && !isLink(name))
                    .sorted()
                    .toList();
        }
    }

    String location(String name) {
        if (!isName(name)) {
            throw new InvalidInputException(
                    "'%s' is not a table's name. That is the name of one directory under the root: 1 to %d bytes, with none of / \\ %% ? # and no . or _ at its start."
                            .formatted(name.replaceAll("\\p{C}", "?"), NAME_BYTES_MAX));
        }
        grant.requireTable(name);
        if (isLink(name)) {
            throw new InvalidInputException(
                    "'%s' is a symbolic link, which is not followed. Make the directory that holds the table the root."
                            .formatted(name));
        }
        return root.location().replaceFirst("/$", "") + "/" + name;
    }

    /** Where a table of this name is to be made. */
    String newLocation(String name) {
        if (!tableId.isEmpty()) {
            throw new InvalidInputException("A new table gets an id of its own. Leave out 'table_id'.");
        }
        return location(name);
    }

    /** Where a Lance dataset is. A name stands for a directory under the root, as a table's does. */
    String dataset(String given) {
        if (isName(given)) {
            return location(given);
        }
        requireReach("'%s' is not a directory under the root".formatted(given));
        return given;
    }

    void requireReach(String reason) {
        if (reach != TableService.Reach.ANYWHERE) {
            throw new InvalidInputException(
                    "%s, and a server reaches no other place for a client. Use the sarissa command, or connect to the root itself."
                            .formatted(reason));
        }
    }

    private static boolean isName(String name) {
        return name.getBytes(UTF_8).length <= NAME_BYTES_MAX
                && NAME.matcher(name).matches();
    }

    private boolean isLink(String name) {
        return isLocal(root) && Files.isSymbolicLink(Path.of(root.location(), name));
    }

    /** The table that a request names. */
    Table open(Request request) {
        return open(request.text("table"));
    }

    /** The table that has this name now. */
    Table open(String name) {
        Table table = find(name);
        if (!isMeant(table)) {
            throw new NotFoundException(
                    "The table '%s' has been dropped and made anew, or the call is for another table. To use the new one, open it by its name."
                            .formatted(name));
        }
        return table;
    }

    private Table find(String name) {
        try {
            Table table = session.open(location(name));
            remember(name, table);
            return table;
        } catch (NotFoundException e) {
            tables.invalidate(name);
            throw new NotFoundException("There is no table '%s'.%s"
                    .formatted(
                            name,
                            NearNames.suggest(
                                    name,
                                    directories().stream()
                                            .filter(other -> !other.equals(name))
                                            .toList())));
        }
    }

    /**
     * Does work on the table that has this name now, and mostly without the request that finds it. The work must begin by asking
     * for the latest version, which tells if the remembered table has been dropped.
     */
    <T> T onLatest(String name, Function<Table, T> work) {
        Table known = remembered(name);
        try {
            return work.apply(known);
        } catch (NotFoundException e) {
            Table now = open(name);
            if (now.id().equals(known.id())) {
                throw e;
            }
            return work.apply(now);
        }
    }

    /** The table that a request names, under its {@code key} if it has one. */
    Table keyed(Request request) {
        Table table = open(request);
        return request.optionalText("key")
                .map(grant()::keyFor)
                .map(table::withKey)
                .orElse(table);
    }

    /** Returns false if there is no such table. With an id, a repeat spares a new table of the same name. */
    boolean drop(String name) {
        try {
            if (!tableId.isEmpty() && !isMeant(find(name))) {
                return false;
            }
            session.dropTable(location(name));
            return true;
        } catch (NotFoundException gone) {
            return false;
        } finally {
            tables.invalidate(name);
            jobs.asMap().keySet().removeIf(key -> key.get(0).equals(name));
        }
    }

    void remember(String name, Table table) {
        tables.put(name, table);
    }

    /** The table that last had this name, with no request. It may have been dropped since. */
    Table remembered(String name) {
        Table table = tables.getIfPresent(name);
        return table == null || !isMeant(table) || isLink(name) ? open(name) : table;
    }

    /** The job that a request names by {@code table}, {@code job} and, if it is given, {@code job_id}. */
    RemoteJob job(Request request) {
        return job(
                open(request),
                request.text("job"),
                request.optionalText("job_id").orElse(""));
    }

    /** The same for a call that works on the job, or ends it. */
    RemoteJob ownJob(Request request) {
        return owned(job(request));
    }

    /** A job belongs to whoever may write all of its columns. */
    RemoteJob owned(RemoteJob job) {
        grant.requireColumns(Fields.names(job.job().outputs()));
        return job;
    }

    /** As {@link #ownJob}, for the many calls of workers, which share one handle for a short while. */
    RemoteJob recentJob(Request request) {
        List<String> key = List.of(request.text("table"), request.text("job"), request.text("job_id"));
        RemoteJob job = jobs.getIfPresent(key);
        if (job == null) {
            job = job(request);
            jobs.put(key, job);
        }
        return owned(job);
    }

    /** Spares the first calls on a job that has just begun the search for it. */
    RemoteJob remember(String table, RemoteJob job) {
        forgetJobs(table, job.job().name());
        jobs.put(List.of(table, job.job().name(), job.id()), job);
        return job;
    }

    /** Is for a name whose job has been ended or replaced here, which workers then notice at once. */
    void forgetJobs(String table, String name) {
        jobs.asMap().keySet().removeIf(key -> key.subList(0, 2).equals(List.of(table, name)));
    }

    /** An empty id stands for whichever job has the name. */
    static RemoteJob job(Table table, String name, String id) {
        RemoteJob job = table.openJob(name).remote();
        if (!id.isEmpty() && !id.equals(job.id())) {
            throw new ConflictException(
                    "Job '%s' has ended and another has its name now, or it has got another function or filter. Begin or open it again."
                            .formatted(name));
        }
        return job;
    }

    static Job[] jobs(Table table, List<String> names) {
        return names.stream().map(table::openJob).toArray(Job[]::new);
    }
}
