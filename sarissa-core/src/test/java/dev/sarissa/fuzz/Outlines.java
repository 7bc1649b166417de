package dev.sarissa.fuzz;

import dev.sarissa.internal.metadata.tree.Subtree;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.ArrayList;
import java.util.List;

/** The {@linkplain Mutator.Outline outlines} of the formats that nest. */
public final class Outlines {
    private final Decoder in;
    private final int size;
    private final List<Integer> parts = new ArrayList<>();

    private Outlines(byte[] bytes) {
        in = new Decoder(bytes);
        size = bytes.length;
    }

    public static List<Integer> node(byte[] payload) {
        return new Outlines(payload).nodes(1);
    }

    public static List<Integer> root(byte[] payload) {
        Outlines outline = new Outlines(payload);
        Decoder in = outline.in;
        in.list(in::text);
        in.list(in::text);
        outline.skip(3);
        in.list(() -> in.text() + in.text() + in.number() + in.number());
        outline.skip(2);
        in.list(in::number);
        in.list(in::number);
        in.list(() -> in.text() + in.text());
        in.id();
        in.optional(outline::part);
        outline.skip(9);
        outline.nodes(6);
        if (in.remaining() > 0) {
            outline.part();
        }
        return outline.parts;
    }

    /** The fields that have a length, or none if it is no protobuf message. */
    public static List<Integer> protobuf(byte[] message) {
        Outlines outline = new Outlines(message);
        try {
            while (outline.in.remaining() > 0) {
                switch ((int) outline.in.number() & 7) {
                    case 0 -> outline.skip(1);
                    case 2 -> outline.part();
                    default -> throw new MalformedException("it is text");
                }
            }
            return outline.parts;
        } catch (MalformedException e) {
            return List.of();
        }
    }

    private List<Integer> nodes(int count) {
        for (int node = 0; node < count; node++) {
            skip(1);
            in.list(() -> List.of(in.number(), Subtree.read(in)));
            part();
            part();
            in.list(this::part);
        }
        return parts;
    }

    private Decoder part() {
        int at = size - in.remaining();
        Decoder part = in.nested();
        if (part.remaining() > 0) {
            parts.add(at);
        }
        return part;
    }

    private void skip(int numbers) {
        for (int i = 0; i < numbers; i++) {
            in.number();
        }
    }
}
