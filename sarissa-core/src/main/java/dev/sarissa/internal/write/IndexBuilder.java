package dev.sarissa.internal.write;

import dev.sarissa.Commit;
import dev.sarissa.ConflictException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.work.WorkerPool;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Builds a declared index for the files that lack it. */
public record IndexBuilder(TableContext table, ColumnIndex index) implements Attachment<IndexTask.Built> {
    private static final double GROUP_ROWS = 64L << 20;

    /** Returns the last commit's version, and the rows that were indexed. With no machines it uses the threads of this process. */
    public Commit run(Commit declared, @Nullable WorkerPool machines) {
        FileWorkers<IndexTask.Built> workers = new FileWorkers<>(table, machines, IndexTask.Built.class, result -> {});
        return new FilePass<>(this, workers).run(table, declared);
    }

    @Override
    public String detail() {
        return index.detail();
    }

    @Override
    public void review(Content content) {
        if (!index.isDeclared(content)) {
            throw new ConflictException(
                    "Another change has dropped the %s while it was being built.".formatted(index.detail()));
        }
    }

    @Override
    public List<Need> needs(Content content, long fragmentId, Fragment fragment) {
        int fieldId = index.column().id();
        TableSchema column = new TableSchema(List.of(index.column()));
        long cutoffMillis = content.header().retention().cutoffMillis();
        return content.layers(fieldId, fragmentId, fragment).stream()
                .filter(layer -> layer.column().lacks(index.type()))
                .map(layer -> new Need(
                        fragmentId,
                        fieldId,
                        layer.rows().count(),
                        new IndexTask(table.address(), column, index.type(), layer.column(), cutoffMillis),
                        layer.column().file().rows() / GROUP_ROWS))
                .toList();
    }

    @Override
    public boolean isUsable(IndexTask.Built built, Content content) {
        return built.index().id().millis() >= content.header().retention().cutoffMillis();
    }

    @Override
    public Change attach(Content read, List<Need> needs, Map<FileTask.Target, IndexTask.Built> built) {
        long epoch = read.header().epoch();
        long startMillis = built.values().stream()
                .mapToLong(result -> result.index().id().millis())
                .min()
                .orElseThrow();
        UnaryOperator<FileColumn> edit = file -> {
            IndexTask.Built result = built.get(IndexTask.target(file, index.type()));
            return result != null && file.lacks(index.type()) ? file.withIndex(index.type(), result.index()) : file;
        };
        List<Long> fragmentIds = needs.stream().map(Need::fragmentId).distinct().toList();
        return Change.of(Operation.INDEX, index.detail(), draft -> {
            ReadVersions.checkFiles(draft.header(), Operation.INDEX, epoch, startMillis);
            review(draft);
            fragmentIds.forEach(id -> index.edit(draft, id, edit));
            return new Effect(needs.stream().mapToLong(Need::rows).sum(), fragmentIds.size());
        });
    }
}
