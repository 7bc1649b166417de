package dev.sarissa.spark.internal.table;

import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.spark.internal.session.Options;
import dev.sarissa.spark.internal.session.Settings;
import dev.sarissa.spark.internal.write.EditTerms;
import dev.sarissa.spark.internal.write.WriteModes;
import dev.sarissa.spark.internal.write.WriteSettings;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;

/**
 * A location that holds no table yet. It takes no batch write, which has Spark ask the data source to create the table
 * with its rows. A stream creates it empty.
 */
public record AbsentTable(String name, Settings settings, StructType rows, List<String> clusterColumns)
        implements SupportsWrite {

    @Override
    public Column[] columns() {
        return SarissaTable.columns(rows);
    }

    @Override
    public Set<TableCapability> capabilities() {
        return EnumSet.of(TableCapability.STREAMING_WRITE, TableCapability.TRUNCATE);
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        WriteSettings options = SarissaTable.writeSettings(info.options());
        Session session = settings.driverSession();
        if (!session.exists(name)) {
            Definition definition = Definition.of(rows.asNullable(), clusterColumns, new Options(info.options()));
            session.createTable(name, definition.schema(), definition.options());
        }
        Table table = session.open(name);
        return new WriteModes(Source.latest(settings, table), info, options, EditTerms.UNKNOWN);
    }
}
