package dev.sarissa.cli;

import dev.sarissa.Commit;
import dev.sarissa.IndexType;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NotFoundException;
import dev.sarissa.Table;
import dev.sarissa.sql.value.Texts;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "index", description = "Declare an index and build it for existing files. Run it again to resume.")
final class IndexCommand extends TableAction {
    @Parameters(index = "1", paramLabel = "COL", description = "The column.")
    private String column = "";

    @Option(
            names = "--type",
            paramLabel = "zonemap|bloom",
            description = "A zone map serves ranges where near rows have near values. A bloom filter serves = and IN.")
    private @Nullable String typeName;

    @Option(names = "--drop", description = "Drop the index, or without --type all indexes of the column.")
    private boolean drop;

    @Override
    void run(Context context, Table table) {
        if (drop) {
            if (typeName == null) {
                dropAll(context, table);
            } else {
                drop(context, table, type());
            }
            return;
        }
        Commit commit = table.createIndex(column, type());
        context.field("version", commit.version()).field("rows", commit.rows());
        String built = commit.rows() == 0
                ? ". No file needed it built"
                : ", built now for " + Texts.count(commit.rows(), "row");
        context.say("'%s' has a %s index%s. The table is at version %d."
                .formatted(column, type().word(), built, commit.version()));
        if (type() == IndexType.ZONE_MAP && commit.rows() < table.latest().rowCount()) {
            context.say("Small files need no zone map: their own bounds serve as well.");
        }
    }

    private IndexType type() {
        return Stream.of(IndexType.values())
                .filter(type -> type.word().equalsIgnoreCase(typeName))
                .findFirst()
                .orElseThrow(() -> new InvalidInputException((typeName == null
                                ? "An index needs a type."
                                : "'%s' is not a type of index.".formatted(typeName))
                        + " Give --type zonemap or --type bloom."));
    }

    private void drop(Context context, Table table, IndexType type) {
        Commit commit = table.dropIndex(column, type);
        context.field("version", commit.version());
        context.say("Dropped the %s index of '%s'. The table is at version %d."
                .formatted(type.word(), column, commit.version()));
    }

    /** Every type is tried, since an interrupted drop leaves files of an index that is no longer declared. */
    private void dropAll(Context context, Table table) {
        boolean dropped = false;
        for (IndexType type : IndexType.values()) {
            try {
                drop(context, table, type);
                dropped = true;
            } catch (NotFoundException absent) {
                table.latest().scan().select(column); // Fails too if it is the table or the column that is missing.
            }
        }
        if (!dropped) {
            throw new InvalidInputException("The column '%s' has no index to drop.".formatted(column));
        }
    }
}
