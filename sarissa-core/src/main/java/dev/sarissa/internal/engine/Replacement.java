package dev.sarissa.internal.engine;

import dev.sarissa.Commit;
import dev.sarissa.FragmentWriter;
import dev.sarissa.NewFragment;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.write.SchemaOverwrite;
import dev.sarissa.internal.write.WrittenFragment;
import dev.sarissa.work.NewTable;
import java.util.Collection;
import org.apache.arrow.vector.types.pojo.Schema;

/** A table's next schema and rows, until they are committed. */
record Replacement(EngineTable table, SchemaOverwrite change) implements NewTable {
    static Replacement of(EngineTable table, Schema arrow, TableOptions options) {
        Root latest = table.context().log().latest();
        table.context().committer().checkWritable(latest);
        TableSchema schema = Creation.numbered(arrow, latest.header().nextFieldId());
        return new Replacement(table, new SchemaOverwrite(latest.header(), schema, Creation.config(schema, options)));
    }

    @Override
    public FragmentWriter writer(WriteOptions options) {
        return change.writer(table.context(), options);
    }

    @Override
    public Commit commit(Collection<NewFragment> fragments) {
        return table.commits()
                .commit(Operation.OVERWRITE, () -> change.with(WrittenFragment.of(table.context(), fragments)));
    }
}
