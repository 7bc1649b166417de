package dev.sarissa.internal.storage.object;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Writes records column by column, so that like values lie together and compress well. */
public final class BlockWriter {
    private final List<Encoder> columns = new ArrayList<>();
    private final Map<Integer, Object> lastValues = new HashMap<>();

    public Encoder column(int index) {
        while (columns.size() <= index) {
            columns.add(new Encoder());
        }
        return columns.get(index);
    }

    /** Writes a value, or only a flag if it equals the column's last one. Readers then share one copy. */
    public <T> void shared(int index, T value, BiConsumer<Encoder, T> write) {
        boolean changed = !value.equals(lastValues.put(index, value));
        column(index).flag(changed);
        if (changed) {
            write.accept(column(index), value);
        }
    }

    public void writeTo(Encoder out) {
        out.list(columns, out::nested);
    }
}
