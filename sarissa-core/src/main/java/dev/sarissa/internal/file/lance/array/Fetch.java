package dev.sarissa.internal.file.lance.array;

import dev.sarissa.internal.file.lance.decode.Scratch;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.range.FileBytes;
import dev.sarissa.internal.file.lance.range.Rounds;
import dev.sarissa.internal.storage.object.ObjectCache;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** What one read of one physical column waits for. It is for one thread. */
final class Fetch {
    private final Rounds rounds;
    private final ObjectCache cache;
    private FileBytes bytes = FileBytes.NONE;
    private Scratch scratch = Scratch.lasting();
    private boolean isWaiting;

    Fetch(Rounds rounds, ObjectCache cache) {
        this.rounds = rounds;
        this.cache = cache;
    }

    Rounds rounds() {
        return rounds;
    }

    /** Hands over what is made of a range of the file: at once if it is cached, and otherwise in the next round. */
    void load(Object key, long offset, long length, UnaryOperator<Slice> make, Consumer<Slice> use) {
        Slice cached = cache.get(key, Slice.class);
        if (cached != null) {
            use.accept(cached);
            return;
        }
        isWaiting = true;
        rounds.want(offset, length);
        rounds.then(in -> {
            Slice made = make.apply(Slice.of(in.copy(offset, length)));
            cache.put(key, made, made.bytes().length);
            use.accept(made);
        });
    }

    boolean isWaiting() {
        return isWaiting;
    }

    /** Runs a step once all that was to be loaded is there, which may be now. */
    void whenLoaded(Runnable step) {
        if (isWaiting) {
            rounds.then(in -> step.run());
        } else {
            step.run();
        }
    }

    /** Runs a step in the next round, in which it may use {@link #bytes} and {@link #copy}. */
    void thenDecode(Scratch memory, Runnable step) {
        rounds.then(in -> {
            bytes = in;
            scratch = memory;
            step.run();
        });
    }

    FileBytes bytes() {
        return bytes;
    }

    /** A copy that lasts until the next. */
    Slice copy(long offset, long length) {
        scratch.reset();
        return scratch.copy(bytes, offset, length);
    }
}
