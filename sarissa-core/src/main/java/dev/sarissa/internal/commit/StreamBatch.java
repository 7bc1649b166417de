package dev.sarissa.internal.commit;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.KeyRecord;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.tree.TreeWriter;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the key of a stream's batch, which Spark calls an epoch, says. A stream may replay its last batch after any pause, so the
 * table keeps one record for each stream that never expires. All follows from the key's text, so whoever commits the change
 * records the same.
 *
 * @param stream the key without its number
 */
record StreamBatch(ChangeKey stream, long number) {
    private static final Pattern KEY = Pattern.compile("(spark:[0-9a-f-]{36}):(\\d{1,18})");

    static Optional<StreamBatch> of(String key) {
        Matcher parts = KEY.matcher(key);
        return parts.matches()
                ? Optional.of(new StreamBatch(ChangeKey.of(parts.group(1)), Long.parseLong(parts.group(2))))
                : Optional.empty();
    }

    /** Stands in for the record of the batch's own key, which is absent. An earlier batch than the last is refused. */
    Optional<KeyRecord> findIn(State state) {
        Optional<KeyRecord> last =
                stream.bucket(state).stream().filter(this::isLast).findFirst();
        if (last.isPresent() && last.get().batch() > number) {
            throw new InvalidInputException(
                    "The stream '%s' has already written epoch %d, and the table no longer knows of epoch %d. Nothing was changed. Start it from its latest checkpoint, or from a new one."
                            .formatted(stream.text(), last.get().batch(), number));
        }
        return last.filter(record -> record.batch() == number);
    }

    void recordIn(TreeWriter<List<KeyRecord>> keys, KeyRecord change) {
        stream.addTo(keys, change.asLastOfStream(stream.check(), number), this::isLast);
    }

    private boolean isLast(KeyRecord record) {
        return record.isLastOfStream() && record.check() == stream.check();
    }
}
