package dev.sarissa.internal.write;

import dev.sarissa.ConflictException;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Config;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.model.TableSchema;
import java.util.List;

/**
 * An overwrite with another schema.
 *
 * @param read the header from which the new columns took their ids
 * @param config has the new cluster and summary columns
 */
public record SchemaOverwrite(Header read, TableSchema schema, Config config) {
    /** The header with the cluster and summary columns of another, which go with that one's schema. */
    static Header withColumnRoles(Header header, Config roles) {
        Config own = header.config();
        return header.withConfig(new Config(
                own.maxNodeBytes(), own.maxChildren(), roles.clusterFields(), roles.summaryFields(), own.properties()));
    }

    public RowWriter writer(TableContext table, WriteOptions options) {
        return RowWriter.of(table, withColumnRoles(read, config), schema, options);
    }

    public Change with(List<WrittenFragment> fragments) {
        Append rows = WrittenFragment.change(Operation.OVERWRITE, fragments, read.epoch());
        return Change.of(Operation.OVERWRITE, "with a new schema", draft -> {
            if (draft.header().nextFieldId() != read.nextFieldId()) {
                throw new ConflictException("The table got new columns after its replacement began. Run it again.");
            }
            draft.setHeader(withColumnRoles(draft.header(), config));
            draft.setSchema(
                    schema, Math.addExact(read.nextFieldId(), schema.columns().size()));
            return rows.applyTo(draft);
        });
    }
}
