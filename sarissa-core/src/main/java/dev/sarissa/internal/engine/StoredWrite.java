package dev.sarissa.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.sarissa.Commit;
import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.commit.ChangeKey;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.commit.Outcome;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.maintenance.cleanup.Drop;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.SchemaRef;
import dev.sarissa.internal.metadata.WriteRecord;
import dev.sarissa.internal.metadata.WriteRecord.Kind;
import dev.sarissa.internal.metadata.WriteRecord.Part;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.object.ObjectKind;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.internal.write.RowWriter;
import dev.sarissa.internal.write.WrittenFragment;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.work.RemoteWrite;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A remote write, whose records lie among the table's objects. A token holds only ids, so it can name nothing but those.
 * A caller may repeat any call, so it deletes a data file only when no commit can have it.
 *
 * @param table for a creation, a table that never comes to exist. Each attempt to commit makes one with an id of its own,
 *     so that none can overwrite another's first version
 */
record StoredWrite(Engine session, TableContext table, ObjectId id, WriteRecord record) implements RemoteWrite {
    /** Begins the name of a marker that each commit of a creation puts beside its records. */
    private static final String COMMITTING = "committing-";

    static StoredWrite begin(EngineTable table, Kind kind, WriteOptions options) {
        return begin(
                table.session(), kind, table.writer(options), table.commits().nextKey());
    }

    static StoredWrite begin(Engine session, Kind kind, RowWriter writer, ChangeKey key) {
        TableContext table = writer.table().in(session);
        MetadataStore objects = table.storage().objects();
        ObjectId id = newId(table, writer.cutoffMillis());
        WriteRecord record = new WriteRecord(
                kind,
                key.text(),
                SchemaRef.store(writer.schema(), newId(table, writer.cutoffMillis()), objects),
                writer.clusterFields(),
                writer.epoch(),
                writer.cutoffMillis(),
                writer.options().rowsPerFragment(),
                writer.options().bytesPerFragment());
        objects.put(objects.path(id), ObjectKind.WRITE, record.write(new Encoder()));
        return new StoredWrite(session, table, id, record);
    }

    static StoredWrite open(Engine session, String location, String token) {
        List<String> ids = List.of(token.split("-", -1));
        if (ids.size() != 2) {
            throw malformed();
        }
        TableContext table = new TableAddress(session.store(location).location(), parse(ids.get(0))).in(session);
        ObjectId id = parse(ids.get(1));
        return new StoredWrite(session, table, id, load(table, id, ObjectKind.WRITE, WriteRecord::read));
    }

    private static ObjectId newId(TableContext table, long cutoffMillis) {
        return table.storage().ids(ObjectId.NO_OWNER, cutoffMillis).get();
    }

    private static ObjectId parse(String text) {
        return ObjectId.parse(text).orElseThrow(StoredWrite::malformed);
    }

    private static InvalidInputException malformed() {
        return new InvalidInputException(
                "A token is not one of this write's. Pass tokens on exactly as they were given.");
    }

    private static <T> T load(TableContext table, ObjectId id, ObjectKind kind, Function<Decoder, T> parse) {
        MetadataStore objects = table.storage().objects();
        try {
            return objects.find(objects.path(id), kind, parse).orElseThrow(StoredWrite::gone);
        } catch (CorruptTableException e) {
            throw new InvalidInputException(
                    "A token names something other than an intact record of this write. Run the write again.", e);
        }
    }

    private static ConflictException gone() {
        return new ConflictException(
                "The write is not known here. It is another table's, it has made its table already, it was aborted, or a drop or a cleanup has deleted what it wrote. Check the table before you run it again.");
    }

    @Override
    public String token() {
        return table.address().id() + "-" + id;
    }

    @Override
    public String key() {
        return record.key();
    }

    private TableSchema columns() {
        return record.schema().load(table.storage().objects());
    }

    @Override
    public Schema schema() {
        return columns().arrow();
    }

    private Operation operation() {
        return record.kind() == Kind.APPEND ? Operation.APPEND : Operation.OVERWRITE;
    }

    @Override
    public Optional<Commit> committed() {
        return record.kind() == Kind.CREATE
                ? Optional.empty()
                : ChangeKey.of(key())
                        .outcomeIn(table.log().latest().state(), operation())
                        .map(Outcome::toCommit);
    }

    @Override
    public String write(ArrowReader rows) {
        WriteOptions options = WriteOptions.defaults()
                .withRowsPerFragment(record.rowsPerFragment())
                .withBytesPerFragment(record.bytesPerFragment());
        RowWriter writer = new RowWriter(
                table.address(), columns(), record.clusterFields(), record.epoch(), record.cutoffMillis(), options);
        List<WrittenFragment> written = writer.write(table, rows);
        Part part = new Part(id, written.stream().map(WrittenFragment::fragment).toList());
        MetadataStore objects = table.storage().objects();
        ObjectId fresh = newId(table, record.cutoffMillis());
        // The record holds bounds of values, and a purge looks only for data files, so it must not outlive any of them.
        ObjectId partId = fresh.at(
                written.stream().mapToLong(fragment -> fragment.id().millis()).reduce(fresh.millis(), Math::min));
        objects.put(objects.path(partId), ObjectKind.WRITE_PART, part.write(new Encoder()));
        if (record.kind() == Kind.CREATE) {
            checkNotEnded(List.of());
        }
        return partId.toString();
    }

    @Override
    public Commit commit(List<String> parts) {
        return record.kind() == Kind.CREATE
                ? create(fragments(parts))
                : new KeyedCommits(table, ChangeKey.of(key()))
                        .commit(
                                operation(),
                                () -> WrittenFragment.change(operation(), fragments(parts), record.epoch()));
    }

    private List<WrittenFragment> fragments(List<String> tokens) {
        List<ObjectId> ids = tokens.stream().map(StoredWrite::parse).toList();
        if (ids.stream().distinct().count() != ids.size()) {
            throw new InvalidInputException("A part is given twice. Commit each one once.");
        }
        List<Part> parts = Parallel.map(
                table.environment().executor(), ids, part -> load(table, part, ObjectKind.WRITE_PART, Part::read));
        if (!parts.stream().allMatch(part -> part.write().equals(id))) {
            throw malformed();
        }
        return parts.stream()
                .flatMap(part -> part.fragments().stream())
                .map(this::written)
                .toList();
    }

    private WrittenFragment written(Fragment fragment) {
        return new WrittenFragment(table.address(), record.epoch(), fragment);
    }

    private Commit create(List<WrittenFragment> fragments) {
        TableSchema columns = columns();
        List<String> cluster = record.clusterFields().stream()
                .map(field -> requireNonNull(columns.find(field)).name())
                .toList();
        Creation creation = session.creation(
                table.storage().location(),
                columns.arrow(),
                TableOptions.defaults().withClusterColumns(cluster));
        Commit commit = creation.adopt(fragments, () -> {
            String marker = COMMITTING + newId(table, 0);
            table.storage().objects().writeMarker(path(marker));
            checkNotEnded(List.of(marker));
        });
        // The records hold bounds of values, which a purge of the new table would not find here.
        Drop.abandon(table.storage());
        return commit;
    }

    /**
     * A commit writes its marker and then looks for the write's record. An abort deletes the record and then looks for markers. So at
     * least one of them sees the other. A commit that has gone ahead removes its marker only once there is a table, so that is asked last.
     */
    @Override
    public void abort() {
        if (record.kind() != Kind.CREATE) {
            return;
        }
        MetadataStore objects = table.storage().objects();
        objects.store().delete(List.of(objects.path(id)));
        List<String> names = objects.names(table.storage().layout().objects());
        if (names.stream().anyMatch(name -> name.startsWith(COMMITTING))
                || objects.store().size(Layout.IDENTITY).isPresent()) {
            return;
        }
        List<ObjectId> parts = names.stream()
                .flatMap(name -> ObjectId.parse(name).stream())
                .filter(other -> !other.equals(record.schema().id()))
                .toList();
        Parallel.forEach(table.environment().executor(), parts, this::discard);
        // What was stored after the listing stays, so that its writer can find it and finish this abort.
        objects.store().delete(names.stream().map(this::path).toList());
        Drop.unmark(table.storage());
    }

    private void discard(ObjectId part) {
        MetadataStore objects = table.storage().objects();
        objects.find(objects.path(part), ObjectKind.WRITE_PART, Part::read).stream()
                .flatMap(found -> found.fragments().stream())
                .forEach(fragment -> written(fragment).discard(table));
    }

    /** An abort may have missed what the caller has just stored, or have given way to its marker. So the caller finishes that abort. */
    private void checkNotEnded(List<String> ownMarkers) {
        ObjectStore store = table.storage().store();
        if (store.size(table.storage().objects().path(id)).isEmpty()) {
            store.delete(ownMarkers.stream().map(this::path).toList());
            abort();
            throw gone();
        }
    }

    private String path(String name) {
        return table.storage().layout().objects() + "/" + name;
    }
}
