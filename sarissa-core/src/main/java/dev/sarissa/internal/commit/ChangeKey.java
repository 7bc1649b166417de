package dev.sarissa.internal.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.Digest;
import dev.sarissa.internal.metadata.KeyRecord;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.tree.TreeWriter;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Environment;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The identity of a change. The table remembers it with the result, which is how a writer recognises its own commit
 * after a lost reply, and why a repeat changes nothing.
 *
 * @param slot its place in the key tree. Generated keys lie in time order, so recording one rewrites few nodes
 * @param generated whether Sarissa made it, rather than the caller
 */
public record ChangeKey(String text, long slot, long check, boolean generated) {
    private static final int LENGTH_MAX = 1024;
    private static final int DIGEST_BITS_IN_GENERATED_SLOT = 18;

    /** A caller's key, or one that an error has reported. */
    public static ChangeKey of(String text) {
        if (text.isEmpty() || text.length() > LENGTH_MAX) {
            throw new InvalidInputException(
                    "A key must have 1 to %d characters, but has %d.".formatted(LENGTH_MAX, text.length()));
        }
        if (!UTF_8.newEncoder().canEncode(text)) {
            throw new InvalidInputException("A key must be valid Unicode, but has half of a surrogate pair.");
        }
        Digest digest = Digest.of(text);
        Optional<ObjectId> id = text.startsWith("@") ? ObjectId.parse(text.substring(1)) : Optional.empty();
        long slot = id.isPresent()
                ? id.get().millis() << DIGEST_BITS_IN_GENERATED_SLOT
                        | digest.high() >>> (Long.SIZE - DIGEST_BITS_IN_GENERATED_SLOT)
                : 1L << 62 | digest.high() >>> 2;
        return new ChangeKey(text, slot, digest.low(), id.isPresent());
    }

    public static ChangeKey generated(ObjectId id) {
        return of("@" + id);
    }

    public static ChangeKey random(Environment environment) {
        return generated(ObjectId.next(environment, ObjectId.NO_OWNER, 0));
    }

    /**
     * The result of an earlier call with this key, if the table remembers one. If a restore has undone that, neither answer
     * would be true: the change is not in the table, and applying it again would defeat the restore. So the call is refused.
     */
    public Optional<Outcome> outcomeIn(State state, Operation operation) {
        return find(state, operation).map(record -> {
            if (operation.isUndoneByRestore() && record.isUndoneIn(state.header())) {
                throw new InvalidInputException(
                        "The key '%s' belongs to the %s in version %d, which a restore has undone. Nothing was changed. To make the change again, give it a new key."
                                .formatted(text, record.operation(), record.version()));
            }
            return new Outcome(record.version(), record.effect(), true);
        });
    }

    Optional<KeyRecord> find(State state, Operation operation) {
        Optional<KeyRecord> found =
                records(state).findFirst().or(() -> StreamBatch.of(text).flatMap(batch -> batch.findIn(state)));
        return found.map(record -> {
            if (!record.operation().equals(operation.label())) {
                throw new InvalidInputException(
                        "The key '%s' belongs to the %s in version %d. Give each change a key of its own."
                                .formatted(text, record.operation(), record.version()));
            }
            return record;
        });
    }

    /** Its record, if there is one. */
    Stream<KeyRecord> records(State state) {
        return bucket(state).stream().filter(record -> record.check() == check && !record.isLastOfStream());
    }

    State recordIn(
            State state, Operation operation, Outcome outcome, long timeMillis, long offer, Supplier<ObjectId> ids) {
        KeyRecord record = new KeyRecord(
                check,
                operation.label(),
                outcome.version(),
                timeMillis,
                outcome.effect(),
                state.header().epoch(),
                offer);
        TreeWriter<List<KeyRecord>> keys =
                new TreeWriter<>(state.keys(), state.header().config().minorShape(), ids);
        addTo(keys, record, replaced -> false);
        StreamBatch.of(text).ifPresent(batch -> batch.recordIn(keys, record));
        return state.withTrees(state.fragments(), keys.tree());
    }

    /** Adds a record to this key's slot, which other keys may share. */
    void addTo(TreeWriter<List<KeyRecord>> keys, KeyRecord record, Predicate<KeyRecord> replaced) {
        keys.set(
                slot,
                Stream.concat(bucket(keys).stream().filter(replaced.negate()), Stream.of(record))
                        .toList());
    }

    List<KeyRecord> bucket(TreeWriter<List<KeyRecord>> keys) {
        return Objects.requireNonNullElse(keys.get(slot), List.of());
    }

    List<KeyRecord> bucket(State state) {
        return Objects.requireNonNullElse(state.keys().get(slot), List.of());
    }
}
