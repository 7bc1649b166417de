package dev.sarissa.internal.engine;

import dev.sarissa.Commit;
import dev.sarissa.ConflictException;
import dev.sarissa.FragmentWriter;
import dev.sarissa.NewFragment;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.metadata.Config;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.write.RowWriter;
import dev.sarissa.internal.write.WrittenFragment;
import dev.sarissa.work.NewTable;
import java.util.Collection;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A table's next schema and rows, until they are committed as an overwrite.
 *
 * @param read the header from which the new columns took their ids
 * @param config has the new cluster and summary columns
 */
record Replacement(EngineTable table, Header read, TableSchema schema, Config config) implements NewTable {
    static Replacement of(EngineTable table, Schema arrow, TableOptions options) {
        Root latest = table.context().log().latest();
        table.context().committer().checkWritable(latest);
        TableSchema schema = Creation.numbered(arrow, latest.header().nextFieldId());
        return new Replacement(table, latest.header(), schema, Creation.config(schema, options));
    }

    @Override
    public FragmentWriter writer(WriteOptions options) {
        return RowWriter.of(table.context(), read.withColumnRoles(config), schema, options);
    }

    @Override
    public Commit commit(Collection<NewFragment> fragments) {
        return table.commits()
                .commit(Operation.OVERWRITE, () -> change(WrittenFragment.of(table.context(), fragments)));
    }

    private Change change(List<WrittenFragment> fragments) {
        Change rows = WrittenFragment.change(Operation.OVERWRITE, fragments, read.epoch());
        return Change.of(Operation.OVERWRITE, "with a new schema", draft -> {
            if (draft.header().nextFieldId() != read.nextFieldId()) {
                throw new ConflictException("The table got new columns after its replacement began. Run it again.");
            }
            draft.setHeader(draft.header().withColumnRoles(config));
            draft.setSchema(
                    schema, Math.addExact(read.nextFieldId(), schema.columns().size()));
            return rows.applyTo(draft);
        });
    }
}
