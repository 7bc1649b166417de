package dev.sarissa.spark.internal.write;

import dev.sarissa.InvalidInputException;
import dev.sarissa.spark.internal.read.Predicates;
import dev.sarissa.spark.internal.read.Source;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsOverwriteV2;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.internal.SQLConf;

/** Learns from Spark whether a write appends, or which rows it replaces. */
public final class WriteModes implements SupportsOverwriteV2 {
    private static final String OVERWRITE_MODE = "spark.sql.sources.partitionOverwriteMode";

    private final Source source;
    private final LogicalWriteInfo info;
    private final WriteSettings options;
    private WriteTarget destination;

    public WriteModes(Source source, LogicalWriteInfo info, WriteSettings options, EditTerms terms) {
        this.source = source;
        this.info = info;
        this.options = options;
        destination =
                terms.areKnown() ? WriteTarget.unmatched(source, terms) : WriteTarget.whole(source.table(), false);
    }

    @Override
    public WriteBuilder truncate() {
        // Spark refuses this for a name, but for a path it ignores the setting and asks to replace every row.
        if (info.options().containsKey("path")
                && !source.snapshot().clusterColumns().isEmpty()
                && SQLConf.get().getConfString(OVERWRITE_MODE, "static").equalsIgnoreCase("dynamic")) {
            throw new InvalidInputException(
                    "There is no dynamic partition overwrite. Use writeTo(table).overwrite(condition), or set %s to static to replace all rows."
                            .formatted(OVERWRITE_MODE));
        }
        destination = WriteTarget.whole(source.table(), true);
        return this;
    }

    @Override
    public WriteBuilder overwrite(Predicate[] predicates) {
        if (Stream.of(predicates).allMatch(predicate -> predicate.name().equals("ALWAYS_TRUE"))) {
            return truncate();
        }
        Predicates translator = new Predicates(source);
        for (Predicate predicate : predicates) {
            if (!translator.canTranslate(predicate)) {
                throw new InvalidInputException(
                        "Cannot overwrite the rows where %s. Compare plain columns with constants, or use MERGE INTO."
                                .formatted(predicate));
            }
        }
        destination =
                WriteTarget.matching(source, translator.apply(source.snapshot().scan(), List.of(predicates)));
        return this;
    }

    @Override
    public Write build() {
        return new RowsWrite(source.settings(), destination, source.snapshot().clusterColumns(), info, options);
    }
}
