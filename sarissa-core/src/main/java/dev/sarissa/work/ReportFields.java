package dev.sarissa.work;

import dev.sarissa.Changes;
import dev.sarissa.ScanPlan;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reports as named values, in the order in which they were set. The command, the server and Spark all give them in this form, so
 * that a figure has one name everywhere.
 */
public final class ReportFields extends LinkedHashMap<String, @Nullable Object> {
    private static final long serialVersionUID = 1;
    private static final Pattern CAPITAL = Pattern.compile("[A-Z]");

    private ReportFields() {}

    /** The components of some records, under their names in snake case. Of two with one name, the later counts. */
    public static ReportFields of(Record... reports) {
        return new ReportFields().and(reports);
    }

    /** Sets the fields that {@link #of} gives for further records. */
    public ReportFields and(Record... reports) {
        for (Record report : reports) {
            for (RecordComponent component : report.getClass().getRecordComponents()) {
                String name =
                        CAPITAL.matcher(component.getName()).replaceAll("_$0").toLowerCase(Locale.ROOT);
                try {
                    with(name, component.getAccessor().invoke(report));
                } catch (ReflectiveOperationException e) {
                    throw new LinkageError("Cannot read " + component, e);
                }
            }
        }
        return this;
    }

    /** What a scan of a version would read. */
    public static ReportFields explaining(long version, ScanPlan plan) {
        return of().with("version", version)
                .with("fragments_total", plan.fragments())
                .with("fragments_skipped_by_summaries", plan.skippedBySummaries())
                .with("fragments_skipped_by_bounds", plan.skippedByBounds())
                .with("fragments_skipped_by_indexes", plan.skippedByIndexes())
                .with("fragments_scanned", plan.fragmentsScanned())
                .with("rows_total", plan.rows())
                .with("rows_skipped_by_indexes", plan.rowsSkippedByIndexes())
                .with("rows_scanned", plan.rowsScanned());
    }

    /** What a restore of the whole table has taken back, from the changes since the version that it replaced. */
    public static ReportFields tookBack(long replaced, Changes.Summary summary) {
        return of(summary)
                .renamed("columns_added", "columns_brought_back")
                .renamed("columns_written", "columns_rewritten")
                .with("undo_version", replaced);
    }

    /** Sets a field. A record becomes its fields, a constant its name in lower case, and an empty {@link Optional} null. */
    public ReportFields with(String name, @Nullable Object value) {
        put(name, plain(value));
        return this;
    }

    /** Removes fields. */
    public ReportFields without(String... names) {
        keySet().removeAll(Set.of(names));
        return this;
    }

    /** Gives a field another name, and the last place. */
    public ReportFields renamed(String name, String newName) {
        return with(newName, remove(name));
    }

    private static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof List<?> items) {
            return items.stream().map(ReportFields::plain).toList();
        } else if (value instanceof Optional<?> optional) {
            return optional.orElse(null);
        } else if (value instanceof Enum<?> constant) {
            return constant.name().toLowerCase(Locale.ROOT);
        }
        return value instanceof Record report ? of(report) : value;
    }
}
