package dev.sarissa.internal.file.lance;

import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.file.lance.decode.Sidecars;
import dev.sarissa.internal.file.lance.page.SidecarUse;
import dev.sarissa.internal.file.lance.range.RangeSource;
import dev.sarissa.internal.storage.object.ObjectCache;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** The sidecar files of one imported data file. They lie in the directory that is named like it. */
final class SidecarFiles implements Sidecars {
    private static final int HELD_BYTES = 1 << 10;

    private final CheckedFile parent;

    private record Key(SidecarFiles owner, long number, OptionalLong bytes) {}

    SidecarFiles(CheckedFile parent) {
        this.parent = parent;
    }

    @Override
    public RangeSource open(long number, OptionalLong bytes) {
        Supplier<RangeSource> open =
                () -> parent.source(number, bytes.isPresent() ? sized(number, bytes.getAsLong()) : found(number));
        ObjectCache cache = parent.format().cache();
        return cache.load(new Key(this, number, bytes), RangeSource.class, open, source -> HELD_BYTES);
    }

    /** A sidecar that has been seen to be there, and to have room for its blobs. */
    StoredFile found(SidecarUse use) {
        StoredFile sidecar = found(use.number());
        if (use.isDedicated() ? sidecar.bytes() != use.bytes() : sidecar.bytes() < use.bytes()) {
            throw sidecar.corrupt("has %s bytes, but %s were written".formatted(sidecar.bytes(), use.bytes()));
        }
        return sidecar;
    }

    private StoredFile found(long number) {
        OptionalLong bytes = parent.stored().store().size(path(number));
        StoredFile sidecar = sized(number, bytes.orElse(0));
        sidecar.checkSize(bytes);
        return sidecar;
    }

    private StoredFile sized(long number, long bytes) {
        StoredFile file = parent.stored();
        return new StoredFile(file.store(), path(number), bytes, file.ifMissing(), file.ifDamaged());
    }

    /** Lance spells a number's 32 bits from the lowest, so that names spread over a store's partitions. */
    private String path(long number) {
        StringBuilder path = new StringBuilder(parent.stored().path().replaceFirst("\\.lance$", "")).append('/');
        for (int bit = 0; bit < Integer.SIZE; bit++) {
            path.append(number >>> bit & 1);
        }
        return path.append(".blob").toString();
    }
}
