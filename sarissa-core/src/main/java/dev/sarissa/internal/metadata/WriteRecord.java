package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.List;

/** What every part of a {@link dev.sarissa.work.RemoteWrite} is written by. No version refers to it. */
public record WriteRecord(
        Kind kind,
        String key,
        SchemaRef schema,
        List<Integer> clusterFields,
        long epoch,
        long cutoffMillis,
        int rowsPerFragment,
        long bytesPerFragment) {
    /** A kind is stored as its position here. */
    private static final List<Kind> KINDS = List.of(Kind.APPEND, Kind.OVERWRITE, Kind.CREATE);

    /** What the commit does. */
    public enum Kind {
        APPEND,
        OVERWRITE,
        CREATE
    }

    public static WriteRecord read(Decoder in) {
        return new WriteRecord(
                in.oneOf(KINDS),
                in.text(),
                SchemaRef.read(in),
                in.list(in::count),
                in.number(),
                in.number(),
                in.count(),
                in.number());
    }

    public Encoder write(Encoder out) {
        schema.write(out.number(KINDS.indexOf(kind)).text(key));
        return out.numbers(clusterFields)
                .number(epoch)
                .number(cutoffMillis)
                .number(rowsPerFragment)
                .number(bytesPerFragment);
    }

    /** Fragments that are durable, and the write that they were made for. */
    public record Part(ObjectId write, List<Fragment> fragments) {
        public static Part read(Decoder in) {
            return new Part(in.id(), FragmentCodec.readAll(in));
        }

        public Encoder write(Encoder out) {
            return FragmentCodec.writeAll(fragments, out.id(write));
        }
    }
}
