package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;

import dev.sarissa.Job;
import dev.sarissa.OnConflict;
import dev.sarissa.internal.computed.CellStates;
import dev.sarissa.internal.computed.ColumnGraph;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ColumnDefinition;
import dev.sarissa.internal.metadata.proto.TaggedProtos.FilterFields;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What the publish of computed columns may do. Which staged results it held is not known, and a value may equal the old
 * one, so this takes the written cells and the definitions from the metadata, and judges them.
 */
final class PublishRules implements Intent.Rule {
    private final Oracle oracle;
    private final Journal journal;
    private final List<Job> jobs;
    private final OnConflict onConflict;
    private RootContent before;
    private RootContent after;
    private ModelTable next;

    PublishRules(Actor actor, List<Job> jobs, OnConflict onConflict) {
        oracle = actor.oracle;
        journal = actor.journal;
        this.jobs = jobs;
        this.onConflict = onConflict;
    }

    @Override
    public long apply(ModelTable model, Sighting seen) {
        if (model.version <= oracle.latest().version || oracle.table().latest().version() < model.version) {
            return Intent.ANY_ROWS; // It had nothing to do, and made no version.
        }
        next = model;
        before = oracle.previousContent();
        after = oracle.content(model.version);
        next.states.followed = true;
        seen.names().stream().filter(name -> next.column(name) == null).forEach(next::addColumn);
        Map<Long, Long> addresses = seen.addresses();
        for (Job job : jobs) {
            List<Column> outputs = outputs(job);
            outputs.forEach(this::define);
            for (Column column : outputs) {
                addresses.forEach((key, address) -> take(column.id(), key, address, seen.value(key, column.id())));
            }
        }
        return Intent.ANY_ROWS;
    }

    private List<Column> outputs(Job job) {
        return after.root()
                .state()
                .jobs()
                .scan()
                .filter(entry -> entry.value().name().equals(job.name()) && JobRecord.isOpen(before.job(entry.key())))
                .flatMap(entry -> entry.value().fieldIds().stream())
                .map(after.schema()::find)
                .filter(column -> column != null && column.isComputed())
                .toList();
    }

    private void define(Column column) {
        ModelStates states = next.states;
        ColumnDefinition recorded = column.definition();
        FilterFields filter = recorded.getFilter();
        ModelStates.Definition now = new ModelStates.Definition(
                recorded.getFunction().getDescription(),
                recorded.getVersion(),
                ColumnGraph.ids(recorded.getFunction().getInputsList()),
                filter.getColumnsCount() == 0
                        ? ModelStates.NullTest.NONE
                        : new ModelStates.NullTest(
                                filter.getColumns(0).getId(),
                                filter.getPredicate().endsWith("IS NULL")));
        ModelStates.Definition was = states.definitions.put(column.id(), now);
        Column earlier = before.schema().find(column.id());
        boolean outdates = !recorded.getOutdated()
                .equals((earlier == null ? ColumnDefinition.getDefaultInstance() : earlier.definition()).getOutdated());
        if (now.equals(was) && !outdates) {
            return;
        }
        Job job = jobs.stream()
                .filter(one -> one.description().equals(now.description()))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No job defined " + now));
        boolean isAnother = was != null
                && !(was.function().equals(now.function()) && was.inputs().equals(now.inputs()));
        check(
                outdates || !isAnother || BackfillActions.mayKeepValues(job),
                () -> column.name() + " mixes " + was + " and " + now);
        check(
                !outdates
                        || isAnother
                        || onConflict == OnConflict.OVERWRITE
                        || was == null
                        || !was.description().equals(now.description()),
                () -> column.name() + " was outdated for nothing");
        if (was == null || outdates) {
            states.generations.put(column.id(), next.version);
        }
        journal.count("computed: "
                + (was == null ? "first definitions" : outdates ? "new functions" : "new filters or spellings"));
        for (long key : next.rows.keySet()) {
            Cell cell = next.cell(key, column.id());
            Mark mark = states.mark(key, column.id());
            if (was == null) {
                mark = cell.value() != null || (recorded.getKeepsNulls() && cell.serial() != 0)
                        ? Mark.ADOPTED
                        : Mark.MISSING;
            }
            states.mark(key, column.id(), outdates ? mark.afterNewFunction() : isAnother ? mark.vouchedFor() : mark);
        }
    }

    private void take(int fieldId, long key, long address, Long value) {
        ModelStates states = next.states;
        ModelStates.Definition definition = states.definitions.get(fieldId);
        Mark mark = states.mark(key, fieldId);
        Job writer = writer(fieldId, address);
        if (writer == null) {
            if (!mark.failed() && observed(fieldId, address).failed().contains(Fragment.offsetOf(address))) {
                check(
                        definition.function().failsOn(states.inputs(key, fieldId)),
                        () -> "Row " + key + " has failed on other inputs");
                states.mark(key, fieldId, mark.afterFailure());
                journal.count("computed: failures recorded");
            }
            return;
        }
        boolean isOwn = writer.description().equals(definition.description());
        check(isOwn || onConflict == OnConflict.KEEP_EXISTING, () -> writer + " wrote beside another function");
        check(
                !isOwn || Objects.equals(value, definition.function().apply(states.inputs(key, fieldId))),
                () -> writer + " published a stale value in row " + key);
        check(
                mark.needsValue() || mark.failed() || writer.recomputes() || onConflict == OnConflict.OVERWRITE,
                () -> writer + " published over " + mark + " in row " + key);
        boolean changed = !Objects.equals(value, next.value(key, fieldId));
        next.write(key, fieldId, Cell.Cause.PUBLISH, value == null ? -1 : value, null);
        states.mark(key, fieldId, isOwn ? Mark.COMPUTED : Mark.STALE);
        journal.count("computed: cells published" + (mark.stale() ? " over stale ones" : ""));
        for (int reader : states.readers(fieldId)) {
            Mark read = states.mark(key, reader);
            // Equal values may go unnoticed, as when a restore or a cleanup came between their task and their publish.
            if (changed || wasTold(reader, address, read)) {
                states.mark(key, reader, read.afterInputChange());
            } else {
                journal.count("computed: cells left fresh by an equal input", read.needsValue() ? 0 : 1);
            }
        }
    }

    private boolean wasTold(int reader, long address, Mark mark) {
        CellStates states = observed(reader, address);
        int offset = Fragment.offsetOf(address);
        return writer(reader, address) != null
                || (mark.failed()
                        ? !states.failed().contains(offset)
                        : states.wanting().contains(offset));
    }

    private CellStates observed(int fieldId, long address) {
        return oracle.recordedStates(after, fieldId, address);
    }

    /** The job that has written a cell in this version, if one has. */
    private Job writer(int fieldId, long address) {
        return after.patches(fieldId, Fragment.idOf(address)).stream()
                .filter(patch -> patch.cause() == Patch.Cause.PUBLISH && patch.stamp() > before.columnVersion(fieldId))
                .filter(patch -> after.storage().load(patch.rows()).contains(Fragment.offsetOf(address)))
                .flatMap(patch -> jobs.stream()
                        .filter(job -> job.name().equals(after.job(patch.job()).name())))
                .findFirst()
                .orElse(null);
    }
}
