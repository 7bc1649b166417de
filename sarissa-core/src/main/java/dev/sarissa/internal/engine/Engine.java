package dev.sarissa.internal.engine;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sarissa.CorruptTableException;
import dev.sarissa.ExportOptions;
import dev.sarissa.ExportReport;
import dev.sarissa.ImportOptions;
import dev.sarissa.ImportReport;
import dev.sarissa.InvalidInputException;
import dev.sarissa.IoStats;
import dev.sarissa.NotFoundException;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.ChangeKey;
import dev.sarissa.internal.commit.Coordinators;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.Handles;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.DataFormat;
import dev.sarissa.internal.file.lance.LanceFormat;
import dev.sarissa.internal.interchange.Export;
import dev.sarissa.internal.interchange.Import;
import dev.sarissa.internal.job.Publish;
import dev.sarissa.internal.maintenance.cleanup.Drop;
import dev.sarissa.internal.metadata.CoordinatorConfig;
import dev.sarissa.internal.metadata.Identity;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.WriteRecord;
import dev.sarissa.internal.storage.CountingStore;
import dev.sarissa.internal.storage.IoCounters;
import dev.sarissa.internal.storage.Stores;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.ObjectCache;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.internal.storage.runtime.SystemEnvironment;
import dev.sarissa.internal.write.Append;
import dev.sarissa.spi.CoordinatorProvider;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.types.Batches;
import dev.sarissa.types.Names;
import dev.sarissa.types.PlainTypes;
import dev.sarissa.work.NewTable;
import dev.sarissa.work.RemoteWrite;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** A session. Tests and benchmarks build one with {@link #create(SessionOptions, Parts)} to replace its parts. */
public final class Engine implements Session, TableAddress.TableFinder {
    private final SessionOptions options;
    private final Environment environment;
    private final Stores stores;
    private final Coordinators coordinators;
    private final UnaryOperator<ObjectStore> decorator;
    private final DataFormat format;
    private final ObjectCache cache;
    private final IoCounters counters;
    private final String author;

    /** The session that holds the allocator and can be closed: this one, unless it is an author's view. */
    private final Engine owner;

    /** A table stays here for as long as some handle on it does. */
    private final Cache<TableAddress, TableContext> tables;

    private @Nullable BufferAllocator allocator;
    private volatile boolean closed;

    /**
     * The replaceable parts of a session, which it owns and closes.
     *
     * @param stores wraps or replaces the store of each location
     * @param format is given the session's allocator
     */
    public record Parts(
            Environment environment,
            UnaryOperator<ObjectStore> stores,
            Function<Supplier<BufferAllocator>, DataFormat> format,
            Iterable<CoordinatorProvider> coordinators) {
        public Parts(
                Environment environment,
                UnaryOperator<ObjectStore> stores,
                Function<Supplier<BufferAllocator>, DataFormat> format) {
            this(environment, stores, format, Coordinators.installed());
        }

        public static Parts defaults(SessionOptions options) {
            Environment environment = new SystemEnvironment(options.ioThreads());
            return new Parts(
                    environment,
                    UnaryOperator.identity(),
                    allocator -> new LanceFormat(allocator, options.cacheBytes(), environment.executor()));
        }
    }

    private Engine(SessionOptions options, Parts parts) {
        this.options = options;
        environment = parts.environment();
        stores = new Stores(options.properties());
        coordinators = new Coordinators(options.properties(), parts.coordinators());
        decorator = parts.stores();
        format = parts.format().apply(this::allocator);
        cache = new ObjectCache(options.cacheBytes());
        counters = new IoCounters();
        tables = Caffeine.newBuilder().executor(Runnable::run).weakValues().build();
        author = "";
        owner = this;
    }

    private Engine(Engine owner, String author) {
        options = owner.options;
        environment = owner.environment;
        stores = owner.stores;
        coordinators = owner.coordinators;
        decorator = owner.decorator;
        format = owner.format;
        cache = owner.cache;
        counters = owner.counters;
        tables = owner.tables;
        this.author = author;
        this.owner = owner;
    }

    public static Engine create(SessionOptions options, Parts parts) {
        return new Engine(options, parts);
    }

    public static Session create(SessionOptions options) {
        return create(options, Parts.defaults(options));
    }

    @Override
    public Table open(String location) {
        return new EngineTable(this, find(location), null);
    }

    @Override
    public Session withAuthor(String name) {
        return new Engine(owner, Names.check("change's author", name));
    }

    @Override
    public boolean exists(String location) {
        return counted(store(location)).size(Layout.IDENTITY).isPresent();
    }

    private TableContext find(String location) {
        ObjectStore store = store(location);
        ObjectId id = Identity.read(counted(store)).orElseThrow(() -> LostTables.absent(counted(store)));
        return resolve(new TableAddress(store.location(), id));
    }

    @Override
    public TableContext resolve(TableAddress address) {
        checkOpen();
        return tables.get(address, key -> context(key, cache)).by(author);
    }

    /** The table with a cache of its own, so that everything is really read. */
    public TableContext uncached(TableAddress address) {
        return context(address, new ObjectCache(options.cacheBytes()));
    }

    private TableContext context(TableAddress address, ObjectCache objects) {
        ObjectStore store = store(address.location());
        DataFiles files = format.files(store, this::store);
        return TableContext.of(
                new TableStorage(counted(store), address.id(), objects, environment),
                files,
                coordinators,
                Engine::readChange);
    }

    /** The changes that a commit ticket can carry. */
    private static Change readChange(Operation operation, Decoder in, TableStorage storage) {
        return switch (operation) {
            case APPEND -> Append.read(in);
            case PUBLISH -> Publish.read(in, storage);
            default -> throw new MalformedException("it carries a change of another kind than an append or a publish");
        };
    }

    @Override
    public ObjectStore store(String location) {
        checkOpen();
        return decorator.apply(stores.open(location));
    }

    private ObjectStore counted(ObjectStore store) {
        return new CountingStore(store, counters);
    }

    @Override
    public Table createTable(String location, Schema schema, TableOptions tableOptions) {
        return new EngineTable(this, creation(location, schema, tableOptions).empty(), null);
    }

    @Override
    public Table createTable(String location, ArrowReader rows, TableOptions tableOptions, WriteOptions writeOptions) {
        return new EngineTable(
                this,
                creation(location, PlainTypes.of(Batches.schema(rows), rows), tableOptions)
                        .withRows(rows, writeOptions),
                null);
    }

    @Override
    public NewTable prepareTable(String location, Schema schema, TableOptions tableOptions) {
        return creation(location, schema, tableOptions);
    }

    @Override
    public RemoteWrite remoteAppend(Table table, WriteOptions writeOptions) {
        return StoredWrite.begin(Handles.unwrap(table, EngineTable.class), WriteRecord.Kind.APPEND, writeOptions);
    }

    @Override
    public RemoteWrite remoteOverwrite(Table table, WriteOptions writeOptions) {
        return StoredWrite.begin(Handles.unwrap(table, EngineTable.class), WriteRecord.Kind.OVERWRITE, writeOptions);
    }

    @Override
    public RemoteWrite remoteCreate(
            String location, Schema schema, List<String> clusterColumns, WriteOptions writeOptions) {
        Creation creation = creation(location, schema, TableOptions.defaults().withClusterColumns(clusterColumns));
        return StoredWrite.begin(
                this, WriteRecord.Kind.CREATE, creation.writer(writeOptions), ChangeKey.random(environment));
    }

    @Override
    public RemoteWrite remoteWrite(String location, String token) {
        return StoredWrite.open(this, location, token);
    }

    @Override
    public ImportReport importTable(String location, String dataset, ImportOptions importOptions) {
        Import source = new Import(this::store, location, dataset, importOptions);
        return creation(location, source.schema(), importOptions.tableOptions())
                .imported(source, importOptions.maxChecksumBytes(), table -> new EngineTable(this, table, null));
    }

    ExportReport export(TableContext table, String dataset, ExportOptions exportOptions) {
        return new Export(table, this::store, format, dataset, exportOptions).run();
    }

    Creation creation(String location, Schema schema, TableOptions tableOptions) {
        ObjectId id = ObjectId.next(environment, ObjectId.NO_OWNER, 0);
        return new Creation(resolve(new TableAddress(store(location).location(), id)), schema, tableOptions);
    }

    @Override
    public void dropTable(String location) {
        TableContext table;
        try {
            table = find(location);
        } catch (CorruptTableException identityIsLost) {
            ObjectStore store = counted(store(location));
            Layout.tableIds(store).forEach(id -> drop(resolve(new TableAddress(store.location(), id))));
            store.delete(List.of(Layout.IDENTITY));
            return;
        } catch (NotFoundException absent) {
            drop(claimLeftovers(location).orElseThrow(() -> absent));
            return;
        }
        Drop.checkNoExports(table);
        drop(table);
    }

    /** Makes an empty table over what a creation has left, so that no other can be made of those files while they are deleted. */
    private Optional<TableContext> claimLeftovers(String location) {
        if (!LostTables.hasLeftovers(counted(store(location)))) {
            return Optional.empty();
        }
        try {
            Schema any = new Schema(List.of(Field.nullable("dropped", ArrowType.Bool.INSTANCE)));
            return Optional.of(creation(location, any, TableOptions.defaults()).empty());
        } catch (InvalidInputException takenByTableOrLanceDataset) {
            return Optional.empty();
        }
    }

    private static void drop(TableContext table) {
        CoordinatorConfig coordinator = lastCoordinator(table);
        Drop.run(table.storage());
        table.committer().coordination().retire(coordinator, Long.MAX_VALUE);
    }

    @Override
    public String newKey() {
        return ChangeKey.random(environment).text();
    }

    /** A table that is damaged or half dropped can still be dropped. */
    private static @Nullable CoordinatorConfig lastCoordinator(TableContext table) {
        try {
            return table.log().latest().coordinator();
        } catch (CorruptTableException | UnsupportedFeatureException | NotFoundException e) {
            return null;
        }
    }

    /** Made on first use, since metadata work needs none and Arrow is slow to load. */
    @Override
    public BufferAllocator allocator() {
        return owner.ownAllocator();
    }

    private synchronized BufferAllocator ownAllocator() {
        checkOpen();
        if (allocator == null) {
            allocator = new RootAllocator();
        }
        return allocator;
    }

    @Override
    public IoStats io() {
        return counters.snapshot();
    }

    private void checkOpen() {
        if (owner.closed) {
            throw new IllegalStateException("The session is closed.");
        }
    }

    @Override
    public void close() {
        BufferAllocator memory;
        synchronized (this) {
            if (closed || !author.isEmpty()) {
                return;
            }
            closed = true;
            memory = allocator;
        }
        try (memory;
                stores;
                coordinators;
                format) {
            environment.close();
        }
    }
}
