package dev.sarissa.internal.commit;

import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.storage.object.Encoder;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An intent with preconditions. It may be applied many times, to different states and on any thread. So it reaches the store
 * only through the draft, changes nothing but the draft, and reports only through its effect.
 */
public interface Change {
    Operation operation();

    /** The names involved, for history. */
    default String detail() {
        return "";
    }

    /** Checks the preconditions against the draft and edits it. If it throws, the draft is discarded. */
    Effect applyTo(Draft draft);

    /** The change in the form in which a {@link ChangeReader} of another process takes it, or null if it has none. */
    default @Nullable Encoder encode(TableStorage storage) {
        return null;
    }

    /** A change that needs no class of its own. */
    static Change of(Operation operation, String detail, Function<Draft, Effect> edit) {
        return of(operation, detail, () -> null, edit);
    }

    /** The same for one that has an {@linkplain #encode encoded} form. */
    static Change of(
            Operation operation, String detail, Supplier<@Nullable Encoder> form, Function<Draft, Effect> edit) {
        return new Change() {
            @Override
            public @Nullable Encoder encode(TableStorage storage) {
                return form.get();
            }

            @Override
            public Operation operation() {
                return operation;
            }

            @Override
            public String detail() {
                return detail;
            }

            @Override
            public Effect applyTo(Draft draft) {
                return edit.apply(draft);
            }
        };
    }
}
