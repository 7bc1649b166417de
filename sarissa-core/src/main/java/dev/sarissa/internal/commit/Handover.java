package dev.sarissa.internal.commit;

import static java.util.Objects.requireNonNull;

import dev.sarissa.StorageException;
import dev.sarissa.internal.metadata.CoordinatorConfig;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.spi.PutResult;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives a table another coordinator. */
public record Handover(TableStorage storage, RootLog log, Committer committer) {
    private static final int ADOPTIONS_MAX = 20;

    /** The switch is a commit through the old coordinator, so every writer sees it before any later version. */
    public Outcome to(String url, ChangeKey key) {
        Coordination coordination = committer.coordination();
        CoordinatorConfig target = coordination.draft(url);
        coordination.reach(target);
        Root latest = log.latest();
        if (target == null && latest.coordinator() != null && !Coordination.refusesSecondPut(storage)) {
            throw coordination.unconditional();
        }
        for (int adoptions = 0; coordination.isOrphan(latest); adoptions++) {
            if (adoptions == ADOPTIONS_MAX) {
                throw new StorageException("The table at %s keeps losing its coordinator. Check the database."
                        .formatted(storage.location()));
            }
            if (Objects.equals(log.latest().coordinator(), latest.coordinator())) {
                adopt(requireNonNull(latest.coordinator()), target);
            }
            latest = log.latest();
        }
        Outcome outcome = committer.commit(change(target, false), key);
        CoordinatorConfig now = log.known().coordinator();
        if (now != null) {
            coordination.retire(now, now.since()); // The terms of attempts that lost their race.
        }
        return outcome;
    }

    private static Change change(@Nullable CoordinatorConfig target, boolean always) {
        return Change.of(Operation.COORDINATOR, address(target), draft -> {
            Header header = draft.header();
            if (always || !address(header.config().coordinator()).equals(address(target))) {
                draft.setHeader(header.withCoordinator(target));
            }
            return Effect.NONE;
        });
    }

    public static String address(@Nullable CoordinatorConfig config) {
        return config == null ? Coordination.STORAGE : config.address();
    }

    /** Nobody decides the next version of a copy, or of a table whose database was lost, so the new protocol does. */
    private void adopt(CoordinatorConfig old, @Nullable CoordinatorConfig target) {
        Root base = log.fillGaps();
        if (!old.equals(base.coordinator())) {
            return;
        }
        committer.coordination().retire(old, old.since() + 1);
        Root next = committer.rootAfter(base, change(target, true));
        String path = storage.layout().root(next.version());
        if (committer.coordination().putIfAbsent(next.coordinator(), path, storage.seal(next), rival -> true)
                == PutResult.UNKNOWN) {
            throw new StorageException("It is not known whether the table at %s has its new coordinator. Set it again."
                    .formatted(storage.location()));
        }
    }
}
