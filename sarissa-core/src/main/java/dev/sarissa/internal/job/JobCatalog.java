package dev.sarissa.internal.job;

import dev.sarissa.CorruptTableException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.commit.Coordination;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.CoordinatorConfig;
import dev.sarissa.internal.metadata.Digest;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.Envelope;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.object.ObjectKind;
import dev.sarissa.spi.PutResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The definitions of a table's jobs, by name. They are part of no version. */
public final class JobCatalog {
    private final TableStorage storage;

    public JobCatalog(TableStorage storage) {
        this.storage = storage;
    }

    /** Every definition, of open and of ended jobs. */
    public List<JobDefinition> all() {
        return all(damage -> {
            throw damage;
        });
    }

    /** The same, without those that cannot be read. */
    public List<JobDefinition> all(Consumer<CorruptTableException> onDamage) {
        List<JobDefinition> found = new ArrayList<>();
        storage.objects().names(storage.layout().jobs()).stream()
                .filter(name -> name.endsWith("/"))
                .flatMap(name -> paths(storage.layout().jobs() + "/" + name.substring(0, name.length() - 1)))
                .forEach(path -> {
                    try {
                        read(path).ifPresent(found::add);
                    } catch (CorruptTableException e) {
                        onDamage.accept(e);
                    }
                });
        return found;
    }

    /**
     * The last definitions of a name, oldest first: all that can be open. A definition shows that no earlier job of its name is,
     * unless it is of format 1, whose writers could race.
     */
    public List<JobDefinition> named(String name) {
        return newestUntil(name, job -> job.fields().getSerializedSize() > 0);
    }

    private List<JobDefinition> newestUntil(String name, Predicate<JobDefinition> isEnough) {
        List<String> paths = paths(directory(name)).toList();
        List<JobDefinition> found = new ArrayList<>();
        for (int i = paths.size() - 1; i >= 0 && (found.isEmpty() || !isEnough.test(found.get(0))); i--) {
            read(paths.get(i)).ifPresent(job -> found.add(0, job));
        }
        return found;
    }

    private Stream<String> paths(String directory) {
        return storage.objects().names(directory).stream()
                .flatMapToLong(name -> Layout.number(name).stream())
                .sorted()
                .mapToObj(generation -> directory + "/" + generation);
    }

    /** The first open job among the definitions of one name, as it was last amended. */
    static Optional<JobDefinition> firstOpen(List<JobDefinition> definitions, Content content) {
        return definitions.stream()
                .filter(job -> job.isOpenIn(content))
                .findFirst()
                .flatMap(first -> lastOf(definitions, first.id()));
    }

    private static Optional<JobDefinition> lastOf(List<JobDefinition> definitions, ObjectId id) {
        return definitions.stream().filter(job -> job.id().equals(id)).reduce((earlier, later) -> later);
    }

    Optional<JobDefinition> find(String name, ObjectId id) {
        return lastOf(newestUntil(name, job -> job.id().equals(id)), id);
    }

    private Optional<JobDefinition> read(String path) {
        return storage.objects().find(path, ObjectKind.JOB, JobDefinition::read);
    }

    /** Callers that race for a name under one floor choose the same generation, so the store lets one of them win. */
    static long nextGeneration(List<JobDefinition> earlier, Header header) {
        long next = earlier.isEmpty() ? 0 : earlier.get(earlier.size() - 1).generation() + 1;
        return Math.max(next, header.generationFloor());
    }

    /** Stores a definition unless its generation is taken. If it returns false, the caller lists the name again to see who has it. */
    boolean claim(JobDefinition job, Coordination coordination, @Nullable CoordinatorConfig coordinator) {
        String path = path(job);
        byte[] content = Envelope.seal(path, ObjectKind.JOB, job.write(new Encoder()));
        PutResult result = coordination.putIfAbsent(coordinator, path, content, rival -> true);
        if (result == PutResult.UNKNOWN) {
            throw new StorageException(
                    "The store never answered while %s was begun. Begin it again.".formatted(job.title()));
        }
        return result == PutResult.CREATED;
    }

    public String path(JobDefinition job) {
        return path(job.name(), job.generation());
    }

    private String path(String name, long generation) {
        return directory(name) + "/" + generation;
    }

    public String directory(String name) {
        return storage.layout().jobs() + "/" + Digest.of(name);
    }
}
