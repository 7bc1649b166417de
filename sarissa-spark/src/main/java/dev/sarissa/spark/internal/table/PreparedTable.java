package dev.sarissa.spark.internal.table;

import dev.sarissa.NewFragment;
import dev.sarissa.spark.internal.session.Settings;
import dev.sarissa.spark.internal.write.RowsWrite;
import dev.sarissa.spark.internal.write.WriteTarget;
import dev.sarissa.work.NewTable;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;

/** A table that a statement creates or replaces. Nothing changes until all its rows are written. */
public final class PreparedTable implements StagedTable, SupportsWrite {
    private final String name;
    private final Settings settings;
    private final Definition definition;
    private final NewTable table;
    private List<NewFragment> written = List.of();

    public PreparedTable(String name, Settings settings, Definition definition, NewTable table) {
        this.name = name;
        this.settings = settings;
        this.definition = definition;
        this.table = table;
    }

    public static PreparedTable creating(String name, Settings settings, String location, Definition definition) {
        NewTable table = settings.driverSession().prepareTable(location, definition.schema(), definition.options());
        return new PreparedTable(name, settings, definition, table);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Column[] columns() {
        return SarissaTable.columns(definition.columns());
    }

    @Override
    public Transform[] partitioning() {
        return SarissaTable.partitioning(definition.options().clusterColumns());
    }

    @Override
    public Set<TableCapability> capabilities() {
        return EnumSet.of(TableCapability.BATCH_WRITE, TableCapability.TRUNCATE);
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        Write write = new RowsWrite(
                settings,
                new WriteTarget(table::writer, fragments -> written = fragments),
                definition.options().clusterColumns(),
                info,
                SarissaTable.writeSettings(info.options()));
        return new SupportsTruncate() {
            @Override
            public WriteBuilder truncate() {
                return this;
            }

            @Override
            public Write build() {
                return write;
            }
        };
    }

    @Override
    public void commitStagedChanges() {
        table.commit(written);
    }

    /** A write that fails removes its own files. */
    @Override
    public void abortStagedChanges() {
        table.abort();
    }
}
