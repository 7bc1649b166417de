package dev.sarissa.internal.write;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.storage.object.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * An append of fragments that a caller holds, and so could give again in another set. It {@linkplain Draft#claim claims} the file of each.
 *
 * @param isOwnKey whether it has one fragment, whose file's id makes the change's key. The record of that key is then the claim
 */
public record ClaimedAppend(Append append, boolean isOwnKey) implements Change {
    @Override
    public Operation operation() {
        return append.operation();
    }

    @Override
    public Effect applyTo(Draft draft) {
        Effect effect = append.applyTo(draft);
        long position = 0;
        for (Fragment fragment : append.fragments()) {
            if (!fragment.files().isEmpty()
                    && !draft.claim(fragment.files().get(0).file().id(), !isOwnKey)) {
                throw new InvalidInputException(
                        "The fragment at position %d has been appended before, in another set or under another key. Nothing was added. Repeat a commit exactly as it was, and append the other fragments by themselves."
                                .formatted(position));
            }
            position++;
        }
        return effect;
    }

    @Override
    public @Nullable Encoder encode(TableStorage storage) {
        return append.encode(storage);
    }
}
