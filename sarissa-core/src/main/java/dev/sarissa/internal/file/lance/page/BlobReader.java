package dev.sarissa.internal.file.lance.page;

import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.file.lance.decode.Decoding;
import dev.sarissa.internal.file.lance.decode.FileMetadata;
import dev.sarissa.internal.file.lance.decode.Sidecars;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import dev.sarissa.internal.file.lance.decode.ValueSink;
import dev.sarissa.internal.file.lance.page.BlobDescriptions.Blob;
import dev.sarissa.internal.file.lance.page.BlobDescriptions.Kind;
import dev.sarissa.internal.file.lance.range.RangeSource;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.file.lance.range.Rounds;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.ObjectCache;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.arrow.memory.ArrowBuf;

/** Reads blobs as bytes, in one more round than their descriptions take. It is thread-safe. */
final class BlobReader implements LeafReader {
    /** No memory is set aside for a larger blob until its sidecar file has been seen to hold it. */
    private static final long BELIEVED_BYTES_MAX = 16 << 20;

    private final ValueShape shape;
    private final BlobDescriptions descriptions;
    private final StoredFile file;
    private final Sidecars sidecars;

    /** A blob, and where its bytes go among those of the read. */
    private record Placed(Blob blob, long at) {}

    BlobReader(Leaf leaf, FileMetadata file, ObjectCache cache, Sidecars sidecars) {
        shape = leaf.shape();
        descriptions = new BlobDescriptions(leaf, file, cache);
        this.file = file.source().file();
        this.sidecars = sidecars;
    }

    @Override
    public void measure(Ranges rows, Decoding decoding, LongConsumer bytes) {
        descriptions.read(rows, decoding, (nesting, blobs) -> bytes.accept(bytes(blobs)));
    }

    private long bytes(List<Blob> blobs) {
        long bytes = (long) blobs.size() * shape.offsetBytes();
        for (Blob blob : blobs) {
            if (blob.kind() == Kind.INLINE && blob.end() > file.bytes()) {
                throw new MalformedException("a blob lies outside it");
            }
            bytes = Math.addExact(bytes, blob.kind() == Kind.EXTERNAL ? 0 : blob.size());
        }
        return bytes;
    }

    @Override
    public void read(Ranges rows, Decoding decoding, Consumer<Decoded> use) {
        descriptions.read(rows, decoding, (nesting, blobs) -> use.accept(new Decoded(nesting, fetch(blobs, decoding))));
    }

    /** Every blob is given its place first, so that the files can fill their places side by side. */
    private ValueSink fetch(List<Blob> blobs, Decoding decoding) {
        long bytes = bytes(blobs);
        decoding.budget().foresee(bytes);
        ValueSink values = new ValueSink(shape, blobs.size(), bytes, decoding);
        List<Placed> inline = new ArrayList<>();
        Map<Long, List<Placed>> bySidecar = new LinkedHashMap<>();
        long end = 0;
        for (Blob blob : blobs) {
            checkReadable(blob);
            if (blob.isInSidecar()) {
                bySidecar
                        .computeIfAbsent(blob.sidecar(), number -> new ArrayList<>())
                        .add(new Placed(blob, end));
            } else if (blob.size() > 0) {
                inline.add(new Placed(blob, end));
            }
            end += blob.size();
            values.endValueAt(end);
        }
        values.data().fill((byte) 0, end);
        ArrowBuf target = values.data().finish();
        copy(inline, decoding.rounds(), target);
        bySidecar.values().forEach(placed -> decoding.rounds().alongside(() -> copyFromSidecar(placed, target)));
        return values;
    }

    private void checkReadable(Blob blob) {
        if (blob.kind() == Kind.EXTERNAL) {
            throw new UnsupportedFeatureException(("Data file %s has an external blob, which is a URI instead of bytes."
                            + " Sarissa reads no location that a dataset names. Leave the column out, or have Lance"
                            + " store the bytes in the dataset and import it again.")
                    .formatted(file.name()));
        }
        if (blob.isInSidecar() && blob.size() > BELIEVED_BYTES_MAX) {
            checkHolds(sidecars.open(blob.sidecar(), OptionalLong.empty()), blob);
        }
    }

    private void copyFromSidecar(List<Placed> blobs, ArrowBuf target) {
        Blob first = blobs.get(0).blob();
        boolean isWholeFile = blobs.size() == 1 && first.kind() == Kind.DEDICATED;
        RangeSource source =
                sidecars.open(first.sidecar(), isWholeFile ? OptionalLong.of(first.size()) : OptionalLong.empty());
        blobs.forEach(placed -> checkHolds(source, placed.blob()));
        Rounds rounds = new Rounds(source);
        copy(blobs, rounds, target);
        rounds.run();
    }

    private void checkHolds(RangeSource sidecar, Blob blob) {
        if (blob.end() > sidecar.file().bytes()) {
            throw sidecar.file()
                    .corrupt("has %d bytes, but %s has a blob in it up to byte %d"
                            .formatted(sidecar.file().bytes(), file.name(), blob.end()));
        }
    }

    private static void copy(List<Placed> blobs, Rounds rounds, ArrowBuf target) {
        blobs.forEach(
                placed -> rounds.want(placed.blob().position(), placed.blob().size()));
        rounds.then(in -> blobs.forEach(
                placed -> in.copy(placed.blob().position(), placed.blob().size(), target, placed.at())));
    }
}
