package dev.sarissa.spark.internal.write;

import dev.sarissa.ComputedColumn;
import dev.sarissa.Scan;
import dev.sarissa.spark.internal.read.Pushdown;
import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.spark.internal.read.SplitLimits;
import dev.sarissa.spark.internal.session.Options;
import dev.sarissa.work.RowEditor;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriteBuilder;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsDelta;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A {@code DELETE}, {@code UPDATE} or {@code MERGE INTO}. Spark hands over whole rows, so the scan repeats each row in a
 * metadata column, and tasks write the cells that differ from it. The session extension blanks, in both, the columns that are not assigned.
 */
public final class RowChange implements SupportsDelta {
    private final Source source;
    private final Command command;
    private final EditTerms terms;
    private final List<String> omitted;
    private final Set<String> inputs = ConcurrentHashMap.newKeySet();

    public RowChange(Source source, Command command, EditTerms terms, List<String> omitted) {
        this.source = source;
        this.command = command;
        this.terms = terms;
        this.omitted = omitted;
    }

    @Override
    public Command command() {
        return command;
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        return new Pushdown(source, SplitLimits.DEFAULT, scan -> inputs.addAll(scan.columnsRead()));
    }

    @Override
    public NamedReference[] rowId() {
        return new NamedReference[] {Arrangement.column(Scan.ROW_ADDRESS)};
    }

    @Override
    public NamedReference[] requiredMetadataAttributes() {
        NamedReference fragment = Arrangement.column(source.fragmentColumn());
        return command == Command.DELETE
                ? new NamedReference[] {fragment}
                : new NamedReference[] {Arrangement.column(source.originalColumn()), fragment};
    }

    @Override
    public DeltaWriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        WriteSettings options = WriteSettings.of(new Options(info.options()).only("write option", WriteSettings.NAMES))
                .omitting(omitted);
        return new DeltaWriteBuilder() {
            @Override
            public DeltaWrite build() {
                return new Edits(info.schema(), options);
            }
        };
    }

    private final class Edits implements DeltaWrite, DeltaBatchWrite, Arrangement.Required {
        private final StructType rows;
        private final WriteSettings options;

        Edits(StructType rows, WriteSettings options) {
            this.rows = rows;
            this.options = options;
        }

        @Override
        public Arrangement arrangement() {
            return Arrangement.ofEdits(command, source, options);
        }

        @Override
        public DeltaBatchWrite toBatch() {
            return this;
        }

        @Override
        public void commit(WriterCommitMessage[] messages) {
            terms.commit(source, inputs, Written.edits(messages), Written.fragments(messages));
        }

        /** The files are left to cleanup. */
        @Override
        public void abort(WriterCommitMessage[] messages) {}

        @Override
        public boolean useCommitCoordinator() {
            return false;
        }

        @Override
        public DeltaWriterFactory createBatchWriterFactory(PhysicalWriteInfo physical) {
            RowEditor editor = source.table().editor(source.snapshot());
            return new EditWriters(
                    editor,
                    RowWriters.of(source.settings(), editor.writer(options.fragments()), rows, options),
                    source.snapshot().clusterColumns(),
                    command == Command.MERGE
                            ? source.snapshot().computedColumns().stream()
                                    .map(ComputedColumn::name)
                                    .toList()
                            : List.of(),
                    source.schema().size()
                            < source.snapshot().schema().getFields().size());
        }
    }
}
