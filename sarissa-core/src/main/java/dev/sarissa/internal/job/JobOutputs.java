package dev.sarissa.internal.job;

import static java.util.Objects.requireNonNull;

import dev.sarissa.ConflictException;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.computed.ColumnCells;
import dev.sarissa.internal.computed.ColumnGraph;
import dev.sarissa.internal.computed.Definitions;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.proto.TaggedProtos.Baseline;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ColumnDefinition;
import dev.sarissa.internal.metadata.proto.TaggedProtos.FunctionFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.JobFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.NamedField;
import dev.sarissa.internal.metadata.proto.TaggedProtos.OutputFields;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** What a job does to the definitions of its outputs, in one state of the table. A one-off records none of it. */
final class JobOutputs {
    private final Content content;
    private final JobDefinition job;
    private final JobColumns columns;
    private final List<FunctionFields> functions = new ArrayList<>();
    private final BitSet overtaken = new BitSet();

    JobOutputs(Content content, JobDefinition job, JobColumns columns) {
        this.content = content;
        this.job = job;
        this.columns = columns;
        for (OutputFields planned : job.fields().getOutputsList()) {
            int output = functions.size();
            FunctionFields function = withIds(planned.getFunction(), columns);
            functions.add(function);
            ColumnDefinition recorded = recorded(output);
            overtaken.set(
                    output,
                    recorded.hasFunction()
                            && recorded.getFunctionRevision() != planned.getSeenRevision()
                            && !Definitions.isOf(recorded, function, planned.getVersion()));
        }
    }

    /** A function of a job, with field ids for the positions of its columns. */
    static FunctionFields withIds(FunctionFields function, JobColumns columns) {
        return function.toBuilder()
                .clearInputs()
                .clearOutputs()
                .addAllInputs(withIds(function.getInputsList(), columns.inputs()))
                .addAllOutputs(withIds(function.getOutputsList(), columns.outputs()))
                .build();
    }

    private static List<NamedField> withIds(List<NamedField> positions, List<Integer> ids) {
        return positions.stream()
                .map(field -> field.toBuilder().setId(ids.get(field.getId())).build())
                .toList();
    }

    private ColumnDefinition recorded(int output) {
        Column column = content.schema().find(columns.outputs().get(output));
        return column == null ? ColumnDefinition.getDefaultInstance() : column.definition();
    }

    /** The first output that has got another function than the job's since the job was checked against it. */
    OptionalInt overtaken() {
        return overtaken.isEmpty() ? OptionalInt.empty() : OptionalInt.of(overtaken.nextSetBit(0));
    }

    boolean isOvertaken(int output) {
        return overtaken.get(output);
    }

    /** The outputs under the definitions that a publish would record. */
    List<ColumnCells> cells() {
        return IntStream.range(0, job.outputCount())
                .mapToObj(output -> new ColumnCells(
                        content, columns.outputs().get(output), definition(output, Definitions.NOT_YET)))
                .toList();
    }

    boolean changes(int output) {
        return !definition(output, Definitions.NOT_YET).equals(recorded(output));
    }

    private ColumnDefinition definition(int output, Baseline now) {
        JobFields fields = job.fields();
        OutputFields planned = fields.getOutputs(output);
        return Definitions.after(
                recorded(output),
                functions.get(output),
                isOvertaken(output) ? planned.toBuilder().setOutdates(true).build() : planned,
                job.recompute() ? null : fields.getFilter(),
                fields.getKeepsNulls(),
                now);
    }

    /** The first output that the job's function would read, through other computed columns. */
    OptionalInt inCycle() {
        ColumnGraph graph = new ColumnGraph(content);
        return IntStream.range(0, job.outputCount())
                .filter(output -> columns.outputs().get(output) != JobDefinition.NEW)
                .filter(output ->
                        graph.reaches(columns.inputs(), columns.outputs().get(output)))
                .findFirst();
    }

    String describeCycle(int output) {
        return "'%s' cannot be computed from %s: they are computed from it in turn, which would make a cycle. Write a new column."
                .formatted(
                        job.outputs().columns().get(output).name(),
                        job.inputs().columns().stream().map(Column::name).toList());
    }

    /**
     * Records the definitions that differ. The draft must be this object's content, and have all the columns.
     *
     * @param takesBack whether to do so for the outputs that another function has taken, too
     */
    void record(Draft draft, boolean takesBack, IntToLongFunction stampOfField) {
        TableSchema schema = draft.schema();
        int[] changed = IntStream.range(0, job.outputCount())
                .filter(output -> (takesBack || !isOvertaken(output)) && changes(output))
                .toArray();
        if (changed.length == 0) {
            return;
        }
        inCycle().ifPresent(output -> {
            throw new ConflictException("Cannot publish %s: %s".formatted(job.title(), describeCycle(output)));
        });
        for (int output : changed) {
            int fieldId = columns.outputs().get(output);
            if (!recorded(output).hasFunction()) {
                draft.noteAppends(fieldId); // Values that are appended from now on are corrections.
            }
            Baseline now = Baseline.newBuilder()
                    .setFragmentId(draft.firstUnusedId())
                    .setStamp(stampOfField.applyAsLong(fieldId))
                    .build();
            ColumnCells next = new ColumnCells(draft, fieldId, definition(output, now));
            draft.setSettledBelow(fieldId, next.settledBelow());
            if (Definitions.orphansErrors(recorded(output), next.definition())) {
                dropMessages(draft, fieldId);
            }
            schema = schema.with(requireNonNull(schema.find(fieldId)).withDefinition(next.definition()));
        }
        draft.setSchema(schema, draft.header().nextFieldId());
    }

    /** The cells stay failed, and their errors keep their types. */
    private static void dropMessages(Draft draft, int fieldId) {
        List<Long> failed = draft.marked(fieldId, 0, Long.MAX_VALUE, totals -> totals.rows() > 0)
                .toList();
        for (long id : failed) {
            draft.setMarks(fieldId, id, requireNonNull(draft.marks(fieldId, id)).withoutMessages());
        }
    }
}
