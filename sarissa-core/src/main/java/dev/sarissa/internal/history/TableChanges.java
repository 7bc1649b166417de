package dev.sarissa.internal.history;

import dev.sarissa.Changes;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.Names;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The changes between two versions.
 *
 * @param selected the columns to return, by their names in the later version
 * @param watched the columns whose cells make an update
 */
public record TableChanges(
        TableContext table, RootContent earlier, RootContent later, List<String> selected, List<Integer> watched)
        implements Changes {
    public static TableChanges between(TableContext table, RootContent earlier, RootContent later) {
        if (earlier.root().version() > later.root().version()) {
            throw new InvalidInputException(
                    "Changes go from an earlier version to a later one, but version %d is after version %d."
                            .formatted(earlier.root().version(), later.root().version()));
        }
        List<Column> all = later.schema().columns();
        return new TableChanges(
                table,
                earlier,
                later,
                all.stream().map(Column::name).toList(),
                all.stream().map(Column::id).toList());
    }

    @Override
    public long since() {
        return earlier.root().version();
    }

    @Override
    public long until() {
        return later.root().version();
    }

    @Override
    public Changes select(List<String> names) {
        Names.checkDistinct(names);
        List<String> own = names.stream()
                .filter(name -> !name.equals(Scan.ROW_ID)
                        && !(name.equals(CHANGE) && later.schema().find(CHANGE) == null))
                .toList();
        own.forEach(later.schema()::select);
        return new TableChanges(table, earlier, later, own, watched);
    }

    @Override
    public Changes changedIn(List<String> names) {
        return new TableChanges(
                table,
                earlier,
                later,
                selected,
                names.stream()
                        .map(name -> later.schema().require(name).id())
                        .distinct()
                        .toList());
    }

    /** The selected columns, and the row ids. A deleted row has no value in a column that its version lacked. */
    List<Column> columns() {
        if (selected.contains(CHANGE)) {
            throw new InvalidInputException(
                    "The table has a column '%s' of its own. Select the others, or rename it.".formatted(CHANGE));
        }
        Stream<Column> own = selected.stream()
                .map(later.schema()::select)
                .map(column -> earlier.schema().find(column.id()) == null && column.path() == null
                        ? new Column(column.id(), ColumnTypes.nullable(column.field()))
                        : column);
        return Stream.concat(own, Stream.of(Column.ROW_ID)).toList();
    }

    @Override
    public Schema schema() {
        return new Schema(Stream.concat(
                        columns().stream().map(Column::field),
                        Stream.of(Field.notNullable(CHANGE, ArrowType.Utf8.INSTANCE)))
                .toList());
    }

    @Override
    public ArrowReader read() {
        Pairing pairing = Pairing.of(table, earlier, later);
        return new ChangeRows(this, pairing, pairing.touched(watched));
    }

    @Override
    public Stream<Part> parts(int fragments) {
        if (fragments < 1) {
            throw new InvalidInputException("A part must cover at least one fragment, not " + fragments + ".");
        }
        TouchedFragments touched = Pairing.of(table, earlier, later).touched(watched);
        return Stream.concat(
                        cut(touched.shrunk(), fragments).map(ids -> List.of(new RoaringBitmap(), ids)),
                        cut(touched.grown(), fragments).map(ids -> List.of(ids, new RoaringBitmap())))
                .map(ids -> new Share(table.address(), since(), until(), selected, watched, ids.get(0), ids.get(1)));
    }

    private static Stream<RoaringBitmap> cut(RoaringBitmap ids, int size) {
        long count = ids.getLongCardinality();
        return LongStream.iterate(0, start -> start < count, start -> start + size)
                .mapToObj(start ->
                        Ranks.select(ids, RoaringBitmap.bitmapOfRange(start, Math.min(count, start + size))));
    }

    private record Share(
            TableAddress address,
            long since,
            long until,
            List<String> selected,
            List<Integer> watched,
            RoaringBitmap grown,
            RoaringBitmap shrunk)
            implements Part {
        @Override
        public ArrowReader read(Session session) {
            TableContext table = address.in(session);
            TableChanges changes =
                    new TableChanges(table, table.version(since), table.version(until), selected, watched);
            return new ChangeRows(
                    changes, Pairing.of(table, changes.earlier, changes.later), new TouchedFragments(grown, shrunk));
        }
    }

    @Override
    public Summary summary() {
        Map<String, String> renamed = new LinkedHashMap<>();
        List<String> written = new ArrayList<>();
        for (Column column : later.schema().columns()) {
            Column before = earlier.schema().find(column.id());
            if (before != null && !before.name().equals(column.name())) {
                renamed.put(before.name(), column.name());
            }
            if (before != null && isWritten(column.id())) {
                written.add(column.name());
            }
        }
        return new Summary(
                rows(earlier), rows(later), onlyIn(later, earlier), onlyIn(earlier, later), renamed, written);
    }

    /**
     * A column's version alone does not tell. A merge raises that of its key columns, and a move that of a cluster column, without
     * writing them. Within an epoch, a patch that the earlier version could have had differs only through maintenance.
     */
    private boolean isWritten(int fieldId) {
        if (earlier.columnVersion(fieldId) == later.columnVersion(fieldId)
                || later.header().config().clusterFields().contains(fieldId)) {
            return false;
        }
        if (earlier.header().epoch() == later.header().epoch() && !Pairing.hasLineage(earlier, later)) {
            return true; // The patches that would tell may have been compacted and swept.
        }
        long shared = earlier.header().epoch() == later.header().epoch() ? earlier.columnVersion(fieldId) : 0;
        return earlier.manifest(fieldId)
                .diff(later.manifest(fieldId))
                .anyMatch(patch -> stamp(patch.before()) != stamp(patch.after())
                        && Math.max(stamp(patch.before()), stamp(patch.after())) > shared);
    }

    private static long stamp(@Nullable Patch patch) {
        return patch == null ? 0 : patch.stamp();
    }

    private static long rows(RootContent content) {
        return content.fragments().totals().rows();
    }

    private static List<String> onlyIn(Content one, Content other) {
        return one.schema().columns().stream()
                .filter(column -> other.schema().find(column.id()) == null)
                .map(Column::name)
                .toList();
    }
}
