package dev.sarissa.spark;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.spark.internal.procedure.Procedures;
import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.spark.internal.session.Settings;
import dev.sarissa.spark.internal.table.Alterations;
import dev.sarissa.spark.internal.table.ChangesTable;
import dev.sarissa.spark.internal.table.Definition;
import dev.sarissa.spark.internal.table.Listing;
import dev.sarissa.spark.internal.table.PreparedTable;
import dev.sarissa.spark.internal.table.SarissaTable;
import dev.sarissa.spark.internal.table.Warehouse;
import dev.sarissa.work.NewTable;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.ProcedureCatalog;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A catalog of the tables in a directory or bucket, with Sarissa's procedures. Set {@code spark.sql.catalog.NAME} to this
 * class, and {@code spark.sql.catalog.NAME.warehouse} to the location.
 */
public final class SarissaCatalog implements StagingTableCatalog, SupportsNamespaces, ProcedureCatalog {
    private static final String WAREHOUSE = "warehouse";

    private String name = "";
    private Map<String, String> options = Map.of();

    /** Spark makes one for each catalog that its settings name. */
    public SarissaCatalog() {}

    @Override
    public void initialize(String catalogName, CaseInsensitiveStringMap given) {
        name = catalogName;
        options = Map.copyOf(given);
    }

    @Override
    public String name() {
        return name;
    }

    private Warehouse warehouse() {
        Map<String, String> settings = new HashMap<>(options);
        String root = settings.remove(WAREHOUSE);
        return new Warehouse(name, root, Settings.current(settings));
    }

    private String title(Identifier table) {
        return name + "." + table;
    }

    @Override
    public Identifier[] listTables(String[] namespace) throws NoSuchNamespaceException {
        return children(namespace)
                .filter(warehouse()::hasTable)
                .map(names -> Identifier.of(namespace, names.get(namespace.length)))
                .toArray(Identifier[]::new);
    }

    private Stream<List<String>> children(String[] namespace) throws NoSuchNamespaceException {
        loadNamespaceMetadata(namespace);
        return warehouse().directories(List.of(namespace));
    }

    @Override
    public boolean tableExists(Identifier table) {
        return warehouse().hasTable(Warehouse.parts(table));
    }

    @Override
    public SupportsRead loadTable(Identifier table) throws NoSuchTableException {
        return load(table, Table::latest);
    }

    @Override
    public SupportsRead loadTable(Identifier table, String version) throws NoSuchTableException {
        return load(table, opened -> SarissaTable.versionOrTag(opened, version));
    }

    @Override
    public SupportsRead loadTable(Identifier table, long micros) throws NoSuchTableException {
        return load(table, opened -> opened.asOf(Instant.ofEpochMilli(Math.floorDiv(micros, 1000))));
    }

    private SupportsRead load(Identifier identifier, Function<Table, Snapshot> version) throws NoSuchTableException {
        Warehouse warehouse = warehouse();
        if (warehouse.hasTable(Warehouse.parts(identifier))) {
            Table table = open(identifier);
            return new SarissaTable(title(identifier), Source.of(warehouse.settings(), table, version.apply(table)));
        }
        List<String> owner = List.of(identifier.namespace());
        if (!warehouse.hasTable(owner)) {
            throw new NoSuchTableException(identifier);
        }
        Table table = warehouse.open(owner);
        Optional<String> since = ChangesTable.sinceIn(identifier.name());
        if (since.isPresent()) {
            return ChangesTable.of(
                    title(identifier), Source.of(warehouse.settings(), table, version.apply(table)), since.get());
        }
        return Listing.of(title(identifier), identifier.name(), table, () -> version.apply(table))
                .orElseThrow(() -> new NoSuchTableException(identifier));
    }

    private Table open(Identifier table) {
        return warehouse().open(Warehouse.parts(table));
    }

    @Override
    public SupportsRead createTable(Identifier table, TableInfo info) throws TableAlreadyExistsException {
        stageCreate(table, info).commitStagedChanges();
        return new SarissaTable(title(table), Source.latest(warehouse().settings(), open(table)));
    }

    @Override
    public StagedTable stageCreate(Identifier table, TableInfo info) throws TableAlreadyExistsException {
        if (tableExists(table)) {
            throw new TableAlreadyExistsException(table);
        }
        return creating(table, info);
    }

    @Override
    public StagedTable stageReplace(Identifier table, TableInfo info) throws NoSuchTableException {
        if (!tableExists(table)) {
            throw new NoSuchTableException(table);
        }
        return replacing(table, info);
    }

    @Override
    public StagedTable stageCreateOrReplace(Identifier table, TableInfo info) {
        return tableExists(table) ? replacing(table, info) : creating(table, info);
    }

    private StagedTable creating(Identifier table, TableInfo info) {
        Warehouse warehouse = warehouse();
        String location = warehouse.vacantLocation(Warehouse.parts(table));
        return PreparedTable.creating(title(table), warehouse.settings(), location, Definition.of(info));
    }

    private StagedTable replacing(Identifier table, TableInfo info) {
        Definition definition = Definition.of(info);
        NewTable replacement = open(table).prepareReplacement(definition.schema(), definition.options());
        return new PreparedTable(title(table), warehouse().settings(), definition, replacement);
    }

    @Override
    public SupportsRead alterTable(Identifier table, TableChange... changes) throws NoSuchTableException {
        if (!tableExists(table)) {
            throw new NoSuchTableException(table);
        }
        Alterations.apply(open(table), List.of(changes));
        return loadTable(table);
    }

    /** Deletes the table's files, as the catalog has nothing else to forget. */
    @Override
    public boolean dropTable(Identifier table) {
        boolean exists = tableExists(table);
        if (exists) {
            warehouse().session().dropTable(warehouse().location(Warehouse.parts(table)));
        }
        return exists;
    }

    @Override
    public boolean purgeTable(Identifier table) {
        return dropTable(table);
    }

    @Override
    public void renameTable(Identifier from, Identifier to) {
        throw new InvalidInputException(
                "A table's name is its directory, which cannot be renamed atomically. Stop its writers and move the directory.");
    }

    @Override
    public String[][] listNamespaces() throws NoSuchNamespaceException {
        return listNamespaces(new String[0]);
    }

    @Override
    public String[][] listNamespaces(String[] namespace) throws NoSuchNamespaceException {
        return children(namespace)
                .filter(warehouse()::hasNamespace)
                .map(names -> names.toArray(String[]::new))
                .toArray(String[][]::new);
    }

    @Override
    public Map<String, String> loadNamespaceMetadata(String[] namespace) throws NoSuchNamespaceException {
        if (!warehouse().hasNamespace(List.of(namespace))) {
            throw new NoSuchNamespaceException(namespace);
        }
        return Map.of();
    }

    @Override
    public void createNamespace(String[] namespace, Map<String, String> metadata)
            throws NamespaceAlreadyExistsException {
        if (namespaceExists(namespace)) {
            throw new NamespaceAlreadyExistsException(namespace);
        }
        if (!Set.of(SupportsNamespaces.PROP_OWNER).containsAll(metadata.keySet())) {
            throw noProperties();
        }
        warehouse().createNamespace(List.of(namespace));
    }

    @Override
    public void alterNamespace(String[] namespace, NamespaceChange... changes) {
        throw noProperties();
    }

    private static InvalidInputException noProperties() {
        return new InvalidInputException("A namespace is a plain directory. Give it no location, comment or property.");
    }

    @Override
    public boolean dropNamespace(String[] namespace, boolean cascade)
            throws NoSuchNamespaceException, NonEmptyNamespaceException {
        if (namespace.length == 0) {
            throw new InvalidInputException("Name the namespace to drop. The warehouse itself is none.");
        }
        if (listTables(namespace).length + listNamespaces(namespace).length > 0 && !cascade) {
            throw new NonEmptyNamespaceException(namespace);
        }
        warehouse().dropNamespace(List.of(namespace));
        return true;
    }

    @Override
    public UnboundProcedure loadProcedure(Identifier procedure) {
        return Procedures.find(warehouse(), procedure);
    }

    @Override
    public Identifier[] listProcedures(String[] namespace) {
        return Procedures.list(namespace);
    }
}
