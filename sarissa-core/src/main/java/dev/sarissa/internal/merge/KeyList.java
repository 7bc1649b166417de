package dev.sarissa.internal.merge;

import dev.sarissa.internal.filter.KeyEncoder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Keys in flat arrays, each with a number that says where its row is. */
final class KeyList implements KeyEncoder.Sink {
    private static final byte[] NO_BYTES = {};

    /** The hash and the payload of each key. */
    private long[] words;

    /** Where each key's bytes end. It stays empty while no key has any. */
    private int[] ends = {};

    private byte[] bytes = NO_BYTES;
    private int size;

    KeyList(int capacity) {
        words = new long[2 * Math.max(1, capacity)];
    }

    /** What a key takes in a list and in its index. */
    static long weight(int length) {
        return 3 * Long.BYTES + (length == 0 ? 0 : Integer.BYTES + 2L * length);
    }

    /** Either all keys of a list have bytes, or none has. */
    @Override
    public void accept(long hash, long payload, byte[] key, int start, int length) {
        if (2 * size == words.length) {
            words = Arrays.copyOf(words, 2 * words.length);
        }
        words[2 * size] = hash;
        words[2 * size + 1] = payload;
        if (length > 0) {
            ends = size < ends.length ? ends : Arrays.copyOf(ends, words.length / 2);
            int at = start(size);
            bytes = at + length <= bytes.length
                    ? bytes
                    : Arrays.copyOf(bytes, Math.addExact(at, Math.max(length, at / 2)));
            System.arraycopy(key, start, bytes, at, length);
            ends[size] = at + length;
        }
        size++;
    }

    int size() {
        return size;
    }

    long hash(int index) {
        return words[2 * index];
    }

    long payload(int index) {
        return words[2 * index + 1];
    }

    private int start(int index) {
        return index == 0 || ends.length == 0 ? 0 : ends[index - 1];
    }

    boolean is(int index, long hash, byte[] key, int start, int length) {
        return hash(index) == hash
                && (length == 0 || Arrays.equals(bytes, start(index), start(index + 1), key, start, start + length));
    }

    void forEach(KeyEncoder.Sink sink) {
        for (int i = 0; i < size; i++) {
            sink.accept(hash(i), payload(i), bytes, start(i), start(i + 1) - start(i));
        }
    }

    long bytesHeld() {
        return 2L * Long.BYTES * size + start(size);
    }

    ByteBuffer toBytes() {
        int counted = ends.length == 0 ? 0 : size;
        ByteBuffer out = ByteBuffer.allocate(Math.toIntExact(Integer.BYTES * (2L + counted) + bytesHeld()))
                .order(ByteOrder.nativeOrder());
        out.putInt(size).putInt(counted).asLongBuffer().put(words, 0, 2 * size);
        out.position(out.position() + 2 * Long.BYTES * size).asIntBuffer().put(ends, 0, counted);
        return out.position(out.position() + Integer.BYTES * counted)
                .put(bytes, 0, start(size))
                .flip();
    }

    static KeyList parse(ByteBuffer in) {
        int size = in.order(ByteOrder.nativeOrder()).getInt();
        KeyList list = new KeyList(size);
        list.size = size;
        list.ends = new int[in.getInt()];
        in.asLongBuffer().get(list.words, 0, 2 * size);
        in.position(in.position() + 2 * Long.BYTES * size).asIntBuffer().get(list.ends);
        list.bytes = new byte[list.start(size)];
        in.position(in.position() + Integer.BYTES * list.ends.length).get(list.bytes);
        return list;
    }
}
