package dev.sarissa.internal.engine;

import dev.sarissa.Commit;
import dev.sarissa.ConflictException;
import dev.sarissa.ImportReport;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NewFragment;
import dev.sarissa.StorageException;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Coordination;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.interchange.Import;
import dev.sarissa.internal.maintenance.cleanup.Drop;
import dev.sarissa.internal.metadata.Config;
import dev.sarissa.internal.metadata.CoordinatorConfig;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.Identity;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.Retention;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.SchemaRef;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.proto.TaggedProtos.RootFields;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.internal.write.RowWriter;
import dev.sarissa.internal.write.WrittenFragment;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.Names;
import dev.sarissa.types.PlainTypes;
import dev.sarissa.work.NewTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Makes a table. Everything is written under its new id first, and the identity then makes it exist, whole.
 *
 * <p>A drop at the location deletes every data file there, and then the marks of every table id. So the floor's mark is written before
 * all else, and looked for last: while it is there, no drop has come and gone.
 */
final class Creation implements NewTable {
    private static final int DEFAULT_SUMMARY_COLUMNS = 4;
    private static final String FILE_VERSION = "2.1";

    private final TableContext table;
    private final TableStorage storage;
    private final Coordination coordination;
    private final Header header;
    private final AtomicBoolean attempted = new AtomicBoolean();

    Creation(TableContext table, Schema arrow, TableOptions options) {
        this.table = table;
        storage = table.storage();
        TableSchema schema = numbered(arrow, 1);
        Config config = config(schema, options);
        checkVacant();
        LocalStore.beneath(storage.store()).ifPresent(LocalStore::checkLinks);
        coordination = table.committer().coordination();
        CoordinatorConfig coordinator = coordination.choose(options.coordinator());
        coordination.reach(coordinator);
        table.log().markFloor(1);
        SchemaRef stored =
                SchemaRef.store(schema, storage.ids(ObjectId.NO_OWNER, 0).get(), storage.objects());
        header = new Header(
                config.withCoordinator(coordinator),
                stored,
                schema.columns().size() + 1,
                0,
                0,
                0,
                new Retention(1, 0, 0),
                RootFields.getDefaultInstance());
    }

    static TableSchema numbered(Schema arrow, int firstId) {
        if (arrow.getFields().isEmpty()) {
            throw new InvalidInputException("A table needs at least one column.");
        }
        Names.checkDistinct(arrow.getFields().stream()
                .map(field -> Names.checkColumn(field.getName()))
                .toList());
        List<Column> columns = new ArrayList<>();
        for (Field field : PlainTypes.of(arrow, PlainTypes.NO_DICTIONARIES).getFields()) {
            ColumnTypes.checkStorable(field);
            columns.add(new Column(firstId + columns.size(), field));
        }
        return new TableSchema(columns, arrow.getCustomMetadata());
    }

    static Config config(TableSchema schema, TableOptions options) {
        List<Integer> cluster = comparable(schema, options.clusterColumns(), "cluster");
        Stream<Integer> summarized = options.summaryColumns().isEmpty()
                ? schema.columns().stream()
                        .filter(column -> ColumnTypes.isComparable(column.field()))
                        .limit(DEFAULT_SUMMARY_COLUMNS)
                        .map(Column::id)
                : comparable(schema, options.summaryColumns(), "summary").stream();
        List<Integer> summary = Stream.of(Stream.of(Column.ROW_ID.id()), cluster.stream(), summarized)
                .flatMap(ids -> ids)
                .distinct()
                .toList();
        return new Config(
                options.maxNodeBytes(),
                options.maxChildrenPerNode(),
                cluster,
                summary,
                Map.of("lance.file-version", FILE_VERSION));
    }

    private static List<Integer> comparable(TableSchema schema, List<String> names, String role) {
        Names.checkDistinct(names);
        for (String name : names) {
            Field field = schema.require(name).field();
            if (!ColumnTypes.isComparable(field)) {
                throw new InvalidInputException("'%s' cannot be a %s column: values of %s have no order."
                        .formatted(name, role, ColumnTypes.describe(field)));
            }
        }
        return names.stream().map(name -> schema.require(name).id()).toList();
    }

    private void checkVacant() {
        if (storage.store().size(Layout.IDENTITY).isPresent()) {
            throw exists();
        }
        LostTables.check(storage.store());
        try (Stream<String> versions = storage.store().list("_versions")) {
            if (versions.findAny().isPresent()) {
                throw new InvalidInputException(
                        "%s holds a Lance dataset, whose cleanup would delete the table's files. Choose another location."
                                .formatted(storage.location()));
            }
        }
    }

    private InvalidInputException exists() {
        return new InvalidInputException("There is already a table at %s. Append to it, or choose another location."
                .formatted(storage.location()));
    }

    TableContext empty() {
        return create(List.of());
    }

    TableContext withRows(ArrowReader rows, WriteOptions options) {
        return abandonedOnFailure(() -> create(writer(options).write(table, rows)));
    }

    @Override
    public RowWriter writer(WriteOptions options) {
        return RowWriter.of(table, header, options);
    }

    @Override
    public Commit commit(Collection<NewFragment> fragments) {
        List<WrittenFragment> written = WrittenFragment.of(table, fragments);
        if (attempted.getAndSet(true)) {
            throw new InvalidInputException("A new table can be committed once. Open it, or prepare it again.");
        }
        // A caller that is unsure whether it made the table may go on to append the same fragments.
        Change claiming = WrittenFragment.change(Operation.CREATE, written, 0).claiming(false);
        make(claiming, written);
        return firstCommit(written);
    }

    /**
     * Commits fragments that were written for the same columns under another id, and keeps them if it fails. They are older than the mark,
     * so each file is looked for.
     *
     * @param lastCheck may refuse the commit by throwing
     */
    Commit adopt(List<WrittenFragment> fragments, Runnable lastCheck) {
        return abandonedOnFailure(() -> {
            Parallel.forEach(table.environment().executor(), fragments, this::checkPresent);
            lastCheck.run();
            make(WrittenFragment.change(Operation.CREATE, fragments, 0), List.of());
            return firstCommit(fragments);
        });
    }

    ImportReport imported(Import source, long checksumBytesMax, Function<TableContext, Table> handle) {
        List<Column> columns = header.schema().load(storage.objects()).columns();
        ImportChecksums checksums = new ImportChecksums(table, checksumBytesMax);
        return abandonedOnFailure(() -> checksums.addTo(
                source.run(table, columns, first -> handle.apply(make(checksums.addTo(first), List.of())))));
    }

    private TableContext create(List<WrittenFragment> fragments) {
        return make(WrittenFragment.change(Operation.CREATE, fragments, 0), fragments);
    }

    private static Commit firstCommit(List<WrittenFragment> fragments) {
        return new Commit(1, fragments.stream().mapToLong(WrittenFragment::rows).sum());
    }

    /** Once {@link #make} has begun, only that knows whether there may be a table. */
    @Override
    public void abort() {
        if (!attempted.getAndSet(true)) {
            Drop.abandon(storage);
        }
    }

    private <T> T abandonedOnFailure(Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            abort();
            throw e;
        }
    }

    /** If no table is made, the written fragments are discarded. */
    private TableContext make(Change first, List<WrittenFragment> written) {
        attempted.set(true);
        ObjectStore store = storage.store();
        ObjectId id = storage.layout().tableId();
        PutResult result;
        try {
            Root root =
                    table.committer().firstRoot(header, Change.of(Operation.CREATE, first.detail(), first::applyTo));
            store.put(storage.layout().root(root.version()), storage.seal(root));
            if (!isMarked(id)) {
                throw dropped();
            }
            result = coordination.putIfAbsent(root.coordinator(), Layout.IDENTITY, Identity.seal(id), this::isWhole);
        } catch (RuntimeException e) {
            discard(written);
            throw e;
        }
        if (result == PutResult.UNKNOWN) {
            throw new StorageException(
                    "The store never said whether the table at %s was created. Check before you try again."
                            .formatted(storage.location()));
        }
        if (result == PutResult.EXISTS && !Identity.read(store).equals(Optional.of(id))) {
            discard(written);
            throw exists();
        }
        if (!LostTables.markCreated(storage)) {
            throw dropped();
        }
        return table;
    }

    private void checkPresent(WrittenFragment written) {
        if (written.fragment().files().stream()
                .anyMatch(birth -> storage.store().size(birth.file().path()).isEmpty())) {
            throw dropped();
        }
    }

    private ConflictException dropped() {
        return new ConflictException(
                "No table was made at %s, since a drop or a cleanup there has deleted what was written for it. Write it again, after a drop if the location is then taken."
                        .formatted(storage.location()));
    }

    /** A coordinator may still hold the claim of a table that has since been dropped. */
    private boolean isWhole(byte[] identity) {
        return isMarked(Identity.open(storage.location(), identity));
    }

    private boolean isMarked(ObjectId tableId) {
        return !storage.objects().names(new Layout(tableId).markers()).isEmpty();
    }

    private void discard(List<WrittenFragment> fragments) {
        coordination.retire(header.config().coordinator(), Long.MAX_VALUE);
        fragments.forEach(written -> written.discard(table));
        Drop.abandon(storage);
    }
}
