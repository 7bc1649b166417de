package dev.sarissa.internal.job;

import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.NotFoundException;
import dev.sarissa.internal.computed.CellReads;
import dev.sarissa.internal.computed.ColumnGraph;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.lineage.CellHistory;
import dev.sarissa.internal.lineage.Placement;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds which new values equal the old ones, so that their publish makes nothing stale. That reads both, so it is done
 * by the worker that stages them, and only where some computed cell would otherwise lose its value.
 */
final class ValueComparison {
    private static final Logger LOG = LoggerFactory.getLogger(ValueComparison.class);

    private final TableContext table;
    private final JobDefinition job;
    private final Map<Long, Optional<RootContent>> versions = new HashMap<>();

    ValueComparison(TableContext table, JobDefinition job) {
        this.table = table;
        this.job = job;
    }

    /** The same file with its unchanged rows. If cleanup has removed what its task read, all rows count as changed. */
    StagedFile of(long fragmentId, StagedFile file) {
        try {
            return versions.computeIfAbsent(file.readStamps().version(), this::withReaders)
                    .filter(read -> read.header().epoch() == file.readStamps().epoch())
                    .map(read -> compare(read, fragmentId, file))
                    .orElse(file);
        } catch (CorruptTableException | ConflictException | NotFoundException e) {
            LOG.debug("Could not compare the values of {} with the old ones.", job.title(), e);
            return file;
        }
    }

    /** The version that was read, if an output has readers. The session's own version can tell that with no request. */
    private Optional<RootContent> withReaders(long version) {
        Root known = table.log().known();
        RootContent content =
                table.content(known.version() < version ? table.log().latest() : known);
        if (!hasReaders(content, job)) {
            return Optional.empty();
        }
        return content.root().version() == version
                ? Optional.of(content)
                : table.storage()
                        .findRoot(version)
                        .filter(table.log()::isAboveFloor)
                        .map(table::content);
    }

    static boolean hasReaders(Content content, JobDefinition job) {
        ColumnGraph graph = new ColumnGraph(content);
        return JobColumns.in(content, job).outputs().stream()
                .flatMap(graph::readers)
                .findAny()
                .isPresent();
    }

    private StagedFile compare(RootContent read, long fragmentId, StagedFile file) {
        Fragment fragment = read.fragment(fragmentId);
        if (fragment == null) {
            return file;
        }
        Placement placement = Placement.of(fragmentId, table.storage().load(file.rows()), file.firstRow());
        Supplier<ObjectId> ids = table.storage().ids(job.id().owner(), job.notBeforeMillis(read.header()));
        List<RowSet> unchanged = new ArrayList<>();
        for (int fieldId : JobColumns.in(read, job).outputs()) {
            int output = unchanged.size();
            boolean matters = new CellHistory(read, fieldId, fragmentId).newestStamp()
                            == file.readStamps().seen(job.inputCount() + output).stamp()
                    && new ColumnGraph(read).isReliedOn(fieldId, fragmentId, fragment, placement.rows());
            Values values = placement.toValues(file.content().column(output), RowSet::of);
            RoaringBitmap same = matters
                    ? new CellReads(read, table.reader())
                            .unchanged(fieldId, fragmentId, fragment, List.of(values), placement.rows())
                    : new RoaringBitmap();
            unchanged.add(table.storage().store(placement.fileRowsOf(same), ids));
        }
        return unchanged.stream().allMatch(rows -> rows.count() == 0)
                ? file
                : new StagedFile(file.rows(), file.content(), file.firstRow(), file.readStamps(), unchanged);
    }
}
