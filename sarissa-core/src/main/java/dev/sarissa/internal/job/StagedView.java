package dev.sarissa.internal.job;

import dev.sarissa.ConflictException;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.scan.RowSource;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.RoaringBitmap;

/** The rows that some jobs cover in one version, with their staged values laid over them in the order given. */
final class StagedView implements RowSource {
    private final RootContent content;
    private final List<Resolver> resolvers;

    /** For each job, the id of each output in this view. New columns get ids that the table has not used. */
    private final List<List<Integer>> outputIds = new ArrayList<>();

    private final TableSchema schema;

    StagedView(RootContent content, List<JobState> jobs) {
        this.content = content;
        resolvers = jobs.stream().map(job -> new Resolver(content, job)).toList();
        List<Column> columns = new ArrayList<>(content.schema().columns());
        for (Resolver resolver : resolvers) {
            List<Integer> ids = new ArrayList<>(resolver.columns().outputs());
            for (int output = 0; output < ids.size(); output++) {
                if (ids.get(output) == JobDefinition.NEW) {
                    ids.set(output, add(columns, resolver.job(), output));
                }
            }
            outputIds.add(ids);
        }
        schema = content.schema().withColumns(columns);
    }

    private int add(List<Column> columns, JobDefinition job, int output) {
        Field field = job.outputs().columns().get(output).field();
        if (columns.stream().anyMatch(column -> column.name().equals(field.getName()))) {
            throw new ConflictException(
                    "The new column '%s' of %s has the name of another column. Rename that one first."
                            .formatted(field.getName(), job.title()));
        }
        int id = content.header().nextFieldId() + columns.size();
        columns.add(new Column(id, field));
        return id;
    }

    @Override
    public RootContent content() {
        return content;
    }

    @Override
    public boolean isStaged(int fieldId) {
        return outputIds.stream().anyMatch(ids -> ids.contains(fieldId));
    }

    @Override
    public TableSchema schema() {
        return schema;
    }

    @Override
    public FragmentSlice slice(long fragmentId, Fragment fragment, List<Column> columns) {
        List<FragmentWork> work = resolvers.stream()
                .map(resolver -> resolver.resolve(fragmentId, fragment))
                .toList();
        List<List<Values>> layers = new ArrayList<>(columns.size());
        for (Column column : columns) {
            List<Values> values = new ArrayList<>(content.layers(column.id(), fragmentId, fragment));
            for (int job = 0; job < work.size(); job++) {
                int output = outputIds.get(job).indexOf(column.id());
                if (output >= 0) {
                    work.get(job).choices().get(output).forEach(choice -> values.add(choice.toValues(output)));
                }
            }
            layers.add(values);
        }
        RoaringBitmap covered = new RoaringBitmap();
        work.forEach(job -> covered.or(job.scope()));
        return new FragmentSlice(fragmentId, fragment.rows(), RowSet.EMPTY, layers).showing(covered);
    }
}
