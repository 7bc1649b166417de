package dev.sarissa.internal.job;

import dev.sarissa.Job;
import dev.sarissa.StorageException;
import dev.sarissa.internal.metadata.Config;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.RootId;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.tree.NodeBatch;
import dev.sarissa.internal.metadata.tree.NodeStore;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.internal.metadata.tree.TreeWriter;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.object.ObjectKind;
import dev.sarissa.internal.storage.runtime.Parallel;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A job's directory of receipts, and of marker files that pin the version which its tasks read. Every write to it is
 * unconditional and uniquely named, so writers never contend. A receipt is the top of a tree of staged items, and the job has
 * staged the union of its receipts. Combining writes that union as one receipt and then deletes the others, which any number
 * of processes may do at once.
 */
public final class StagingArea {
    private static final Logger LOG = LoggerFactory.getLogger(StagingArea.class);

    private static final String RECEIPT = "receipt-";
    private static final String COMBINED = "folded-";

    /** One staging call in this many combines, by chance, which needs no count that workers would have to share. */
    private static final int COMBINE_EVERY = 512;

    private static final int COMBINE_ON_READ_FROM = 32;
    private static final int READ_BATCH = 256;
    private static final int LISTINGS_MAX = 100;

    private final TableStorage storage;
    private final JobDefinition job;
    private final NodeStore<List<StagedItem>> nodes;

    /** What a job has staged at one moment, and the receipts that this was read from. */
    public record Staged(Pin pin, Tree<List<StagedItem>> items, List<String> receipts) {
        Staged(Pin pin, Tree<List<StagedItem>> items) {
            this(pin, items, List.of());
        }

        Staged with(Pin newPin) {
            return new Staged(newPin, items, receipts);
        }

        Staged with(Tree<List<StagedItem>> more) {
            return new Staged(pin, more, receipts);
        }
    }

    public StagingArea(TableStorage storage, JobDefinition job) {
        this.storage = storage;
        this.job = job;
        nodes = new NodeStore<>(storage.objects(), new StagedItemsCodec(job.inputCount(), job.outputCount()));
    }

    public static String directory(Layout layout, ObjectId jobId) {
        return layout.staging() + "/" + jobId;
    }

    private String directory() {
        return directory(storage.layout(), job.id());
    }

    /** The pin without what the job's record {@linkplain Pin#with adds}. */
    public Pin pin() {
        return pin(storage.objects().names(directory()));
    }

    private Pin pin(List<String> names) {
        return names.stream().flatMap(name -> Pin.parse(name).stream()).reduce(job.firstPin(), Pin::max);
    }

    /** The marker before stays too, so that a listing which races this call sees at least one of them. */
    void pinRead(Pin before, RootId read) {
        storage.objects().writeMarker(directory() + "/" + Pin.marker(read));
        delete(storage.objects().names(directory()).stream()
                .filter(name -> Pin.parse(name)
                        .filter(pin -> pin.scope() == 0 && pin.read() < before.read())
                        .isPresent())
                .toList());
    }

    /** Replaces a run's last heartbeat. It cannot fail the run. */
    void beat(@Nullable Heartbeat last, Heartbeat next) {
        ifPossible("leave a sign of life for", () -> {
            storage.objects().writeMarker(directory() + "/" + next.name());
            delete(last == null || last.equals(next) ? List.of() : List.of(last.name()));
        });
    }

    Job.Activity activity() {
        List<String> names = storage.objects().names(directory());
        long lastMillis = names.stream()
                .flatMap(name -> id(name).stream())
                .mapToLong(ObjectId::millis)
                .reduce(job.id().millis(), Math::max);
        return Heartbeat.activity(names, lastMillis);
    }

    /** A writer of a tree of staged items. Its nodes belong to the job. */
    TreeWriter<List<StagedItem>> writer(Tree<List<StagedItem>> base, Config config, long notBeforeMillis) {
        return new TreeWriter<>(base, config.marksShape(), storage.ids(job.id().owner(), notBeforeMillis));
    }

    Tree<List<StagedItem>> nothing() {
        return Tree.empty(nodes);
    }

    static void add(TreeWriter<List<StagedItem>> writer, long fragmentId, List<StagedItem> items) {
        List<StagedItem> existing = writer.get(fragmentId);
        writer.set(
                fragmentId,
                existing == null
                        ? items
                        : Stream.concat(existing.stream(), items.stream())
                                .distinct()
                                .toList());
    }

    void writeReceipt(Tree<List<StagedItem>> items) {
        write(RECEIPT, items);
    }

    /** Writes one receipt, and now and then combines them. */
    void stage(Tree<List<StagedItem>> items, Header header) {
        writeReceipt(items);
        if (Math.floorMod(storage.environment().randomLong(), COMBINE_EVERY) == 0) {
            storage.inBackground(() -> ifPossible("combine the receipts of", () -> loadAndCombine(header)));
        }
    }

    private void write(String prefix, Tree<List<StagedItem>> items) {
        new NodeBatch().add(items).write(storage.environment().executor());
        ObjectId id = ObjectId.next(storage.environment(), job.id().owner(), 0);
        Encoder payload = new Encoder();
        items.writeInline(payload);
        storage.objects().write(id, directory() + "/" + prefix + id, ObjectKind.RECEIPT, payload, items);
    }

    /** Writes what is staged into another object, once the nodes below its top are durable. */
    void writeInline(Staged staged, Encoder out) {
        new NodeBatch().add(staged.items()).write(storage.environment().executor());
        for (RootId root : List.of(staged.pin().scopeRoot(), staged.pin().readRoot())) {
            out.number(root.version()).signed(root.nonce());
        }
        staged.items().writeInline(out);
    }

    Staged readInline(Decoder in) {
        Supplier<RootId> root = () -> new RootId(in.number(), in.signed());
        return new Staged(new Pin(root.get(), root.get()), Tree.readInline(nodes, in));
    }

    /** Loads the state, and combines the receipts if they are many and the store allows it. */
    Staged loadAndCombine(Header header) {
        Staged staged = load(header);
        if (staged.receipts().size() >= COMBINE_ON_READ_FROM) {
            ifPossible("combine the receipts of", () -> {
                write(COMBINED, staged.items());
                delete(staged.receipts());
            });
        }
        return staged;
    }

    /**
     * Reads every receipt that was staged before the call. One listing may not show them all: it passes the place of a
     * combined receipt before that is written, and reaches the place of one of its parts after that is deleted. So this
     * lists until nothing has vanished and no combined receipt has appeared.
     */
    public Staged load(Header header) {
        Set<String> read = new LinkedHashSet<>();
        TreeWriter<List<StagedItem>> union =
                writer(nothing(), header.config(), header.retention().cutoffMillis());
        boolean complete = false;
        List<String> names = storage.objects().names(directory());
        for (int listings = 0; listings < LISTINGS_MAX; listings++) {
            List<String> unread = names.stream()
                    .filter(name -> id(name).isPresent() && !read.contains(name))
                    .toList();
            if (complete && unread.stream().noneMatch(name -> name.startsWith(COMBINED))) {
                return new Staged(pin(names), union.tree(), List.copyOf(read));
            }
            complete = true;
            // On a distant store the next listing overlaps the reads. If one of them finds nothing, another follows.
            Supplier<List<String>> list = () -> storage.objects().names(directory());
            CompletableFuture<List<String>> early = storage.store().isDistant()
                    ? CompletableFuture.supplyAsync(list, storage.environment().executor())
                    : null;
            for (int start = 0; start < unread.size(); start += READ_BATCH) {
                List<String> batch = unread.subList(start, Math.min(unread.size(), start + READ_BATCH));
                for (Optional<Tree<List<StagedItem>>> receipt :
                        Parallel.map(storage.environment().executor(), batch, this::read)) {
                    complete &= receipt.isPresent();
                    union = receipt.isPresent() ? unite(union, receipt.get(), header) : union;
                }
            }
            read.addAll(unread);
            names = early != null && complete ? Parallel.join(early) : list.get();
        }
        throw new StorageException(
                "The receipts of %s kept changing while they were read. Try again.".formatted(job.title()));
    }

    /** Adds the smaller tree to the larger. Combined receipts come first in a listing, and usually differ little. */
    private TreeWriter<List<StagedItem>> unite(
            TreeWriter<List<StagedItem>> union, Tree<List<StagedItem>> receipt, Header header) {
        if (receipt.totals().entries() <= READ_BATCH
                || receipt.totals().entries() <= union.tree().totals().entries()) {
            receipt.scan().forEach(entry -> add(union, entry.key(), entry.value()));
            return union;
        }
        TreeWriter<List<StagedItem>> larger =
                writer(receipt, header.config(), header.retention().cutoffMillis());
        receipt.diff(union.tree()).forEach(difference -> {
            List<StagedItem> items = difference.after();
            if (items != null) {
                add(larger, difference.key(), items);
            }
        });
        return larger;
    }

    @SuppressWarnings("unchecked") // A receipt's id names nothing else.
    private Optional<Tree<List<StagedItem>>> read(String name) {
        return storage.objects()
                .find(
                        id(name).orElseThrow(),
                        directory() + "/" + name,
                        ObjectKind.RECEIPT,
                        Tree.class,
                        in -> Tree.readInline(nodes, in))
                .map(tree -> (Tree<List<StagedItem>>) tree);
    }

    private static Optional<ObjectId> id(String name) {
        return name.startsWith(RECEIPT) || name.startsWith(COMBINED)
                ? ObjectId.parse(name.substring(name.indexOf('-') + 1))
                : Optional.empty();
    }

    /** Removes receipts that a publish has used up. It cannot fail the publish: using them again changes nothing. */
    void discard(List<String> receipts) {
        storage.inBackground(() -> ifPossible("remove the spent receipts of", () -> delete(receipts)));
    }

    /** For work that a later call does if this one cannot. */
    private void ifPossible(String what, Runnable work) {
        try {
            work.run();
        } catch (StorageException e) {
            LOG.debug("Could not {} {}.", what, job.title(), e);
        }
    }

    private void delete(List<String> names) {
        if (!names.isEmpty()) {
            storage.store()
                    .delete(names.stream().map(name -> directory() + "/" + name).toList());
        }
    }
}
