package dev.sarissa.internal.engine;

import dev.sarissa.ChecksumOptions;
import dev.sarissa.ImportReport;
import dev.sarissa.SarissaException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.UncheckedFiles;
import dev.sarissa.internal.write.Checksummer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Gives an import's files their block checksums in the table's first version, if that is affordable. */
final class ImportChecksums {
    private final TableContext table;
    private final long bytesMax;
    private final List<String> warnings = new ArrayList<>();

    ImportChecksums(TableContext table, long bytesMax) {
        this.table = table;
        this.bytesMax = bytesMax;
    }

    Change addTo(Change first) {
        return Change.of(first.operation(), first.detail(), draft -> {
            Effect effect = first.applyTo(draft);
            record(draft);
            return effect;
        });
    }

    /** One bad file should not keep the other rows out of a table, and a later run does only what this one leaves. */
    private void record(Draft draft) {
        if (UncheckedFiles.bytes(draft, bytesMax) > bytesMax) {
            warn("An import reads at most %,d bytes to record block checksums, and these files have more."
                    .formatted(bytesMax));
            return;
        }
        try {
            new Checksummer(table, ChecksumOptions.defaults()).runIn(draft);
        } catch (SarissaException e) {
            warn("Some files have no block checksums. " + e.getMessage());
        }
    }

    private void warn(String reason) {
        warnings.add("%s Reads cannot find all damage in them until you run 'sarissa checksum %s'."
                .formatted(reason, table.storage().location()));
    }

    ImportReport addTo(ImportReport report) {
        return new ImportReport(
                report.table(),
                report.lanceVersion(),
                report.lanceTag(),
                Stream.concat(report.warnings().stream(), warnings.stream()).toList());
    }
}
