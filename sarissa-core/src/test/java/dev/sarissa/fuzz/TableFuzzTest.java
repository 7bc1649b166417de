package dev.sarissa.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.CompactionOptions;
import dev.sarissa.Job;
import dev.sarissa.SarissaException;
import dev.sarissa.Scan;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import dev.sarissa.fuzz.SampleTable.Stored;
import dev.sarissa.internal.job.JobCatalog;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.internal.metadata.tree.TreeInspector;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.ObjectKind;
import dev.sarissa.testing.Longs;
import dev.sarissa.types.Batches;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** An object that parses may still contradict the others. Each use of its table must end in a value or a clear error. */
class TableFuzzTest {
    private static final long HEAP_BYTES = 256 << 20;
    private static final int ROWS_MAX = 6000;
    private static final List<ObjectKind> KINDS = List.of(
            ObjectKind.ROOT,
            ObjectKind.ROOT,
            ObjectKind.NODE,
            ObjectKind.NODE,
            ObjectKind.NODE,
            ObjectKind.NODE,
            ObjectKind.SCHEMA,
            ObjectKind.BITMAP,
            ObjectKind.ROW_MAP,
            ObjectKind.JOB,
            ObjectKind.RECEIPT,
            ObjectKind.ZONE_MAP);

    private static final List<Consumer<Table>> USES = List.of(
            table -> table.history().limit(ROWS_MAX).forEach(version -> {}),
            table -> table.tags().keySet().forEach(tag -> table.tagged(tag).rowCount()),
            table -> table.latest().fragments().forEach(fragment -> {}),
            table -> table.latest().columnUsage(),
            table -> table.latest().fragmentTree(),
            table -> read(table.latest().scan().select("id", "x", "a", Scan.ROW_ID)),
            table -> read(table.latest().scan().limit(2)),
            table -> read(table.latest().scan().select("id").where("id = 4500 OR x = 7")),
            table -> Batches.drain(table.latest().scan().select("x").take(0, 30, 4000), batch -> {}),
            table -> table.rowMap(6).translate(new long[] {0, Fragment.address(1, 1), Fragment.address(4, 3)}),
            table -> table.jobs().forEach(Job::progress),
            table -> table.jobs().forEach(job -> job.pending().limit(100).forEach(task -> {})),
            table -> read(table.staged(table.openJob("fill"), table.openJob("borrow"))
                    .scan()
                    .select("a", "f")
                    .limit(60)),
            table -> assertThat(table.verify().problems()).allMatch(Fuzz::isClear),
            table -> table.cleanupDryRun(Duration.ZERO));

    private static final List<Consumer<Table>> CHANGES = List.of(
            table -> table.delete("id IN (2, 21, 4600)"),
            table -> table.appendEmpty(3, WriteOptions.defaults()),
            table -> table.addColumn(Longs.field("new")),
            table -> table.publish(table.jobs().toArray(Job[]::new)),
            table -> table.compaction(CompactionOptions.defaults().withMaxSourceFragments(4))
                    .run(),
            table -> table.dropColumn("x"),
            table -> table.restore(5),
            table -> table.cleanup(Duration.ZERO));

    private static void read(Scan scan) {
        Batches.drain(scan.limit(ROWS_MAX).read(), batch -> {});
    }

    @Test
    void theSampleIsSound() {
        try (Sandbox sandbox = new Sandbox(SampleTable.FILES)) {
            Table table = sandbox.session().open(SampleTable.LOCATION);
            USES.forEach(use -> use.accept(table));
            assertThat(table.verify().problems()).isEmpty();
            CHANGES.forEach(change -> change.accept(table));
        }
    }

    @Test
    void tables() {
        Map<ObjectKind, List<Stored>> inUse = inUse();
        Fuzz.run(12, mutator -> {
            Stored edited = mutator.pick(inUse.get(mutator.pick(KINDS))).edited(mutator);
            SortedMap<String, byte[]> files = new TreeMap<>(SampleTable.FILES);
            files.put(edited.name(), edited.sealed());
            SarissaException refusal = null;
            try (Sandbox sandbox = new Sandbox(files)) {
                Table table = sandbox.session().open(SampleTable.LOCATION);
                List<Consumer<Table>> uses = new ArrayList<>(USES);
                uses.add(mutator.pick(CHANGES));
                uses.add(changed -> read(changed.latest().scan().select("id")));
                for (Consumer<Table> use : uses) {
                    try {
                        Fuzz.within(HEAP_BYTES, Executors.callable(() -> use.accept(table)));
                    } catch (SarissaException e) {
                        refusal = e;
                        // Nothing more is to be learned from an object that does not parse.
                        if (!Fuzz.isClear(e.getMessage()) || e.getCause() instanceof MalformedException) {
                            break;
                        }
                    }
                }
            }
            if (refusal != null) {
                throw refusal;
            }
        });
    }

    /** The objects that the latest version and the open jobs are made of. */
    private static Map<ObjectKind, List<Stored>> inUse() {
        TableStorage storage = SampleTable.storage();
        Root latest =
                storage.findRoot(SampleTable.objects(ObjectKind.ROOT).size()).orElseThrow();
        Set<String> paths = new HashSet<>(Set.of(storage.layout().root(latest.version())));
        List<Tree<?>> trees = new ArrayList<>(latest.state().trees());
        latest.state().columns().scan().map(Entry::value).forEach(pointer -> {
            paths.add(storage.objects().path(pointer.manifest().id()));
            trees.add(storage.manifest(pointer));
        });
        trees.forEach(tree ->
                TreeInspector.visitNodes(tree, id -> paths.add(storage.objects().path(id))));
        new JobCatalog(storage)
                .all().stream()
                        .filter(job -> !job.name().contains("aborted"))
                        .forEach(job -> paths.add(new JobCatalog(storage).path(job)));
        Set<ObjectKind> many = Set.of(ObjectKind.ROOT, ObjectKind.NODE, ObjectKind.JOB);
        return KINDS.stream()
                .distinct()
                .flatMap(kind -> SampleTable.objects(kind).stream())
                .filter(object -> !many.contains(object.kind()) || paths.contains(object.path()))
                .collect(Collectors.groupingBy(Stored::kind));
    }
}
