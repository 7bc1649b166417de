package dev.sarissa.internal.metadata;

import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The extensions of the format that a version uses. A program must refuse what it would misread or damage. */
public record FormatFeatures(List<String> reader, List<String> writer) {
    public static final FormatFeatures NONE = new FormatFeatures(List.of(), List.of());

    private static final String COORDINATOR = "coordinator";
    private static final String BLOCK_CHECKSUMS = "block-checksums";
    private static final Set<String> KNOWN = Set.of(COORDINATOR, BLOCK_CHECKSUMS);

    static FormatFeatures read(Decoder in) {
        return new FormatFeatures(in.list(in::text), in.list(in::text));
    }

    void write(Encoder out) {
        out.list(reader, out::text).list(writer, out::text);
    }

    /** These features, with or without that of a coordinator. */
    public FormatFeatures withCoordinator(boolean used) {
        return new FormatFeatures(with(reader, COORDINATOR, used), with(writer, COORDINATOR, used));
    }

    /** These features, and that of block checksums, which every new data file has. */
    public FormatFeatures withBlockChecksums() {
        return hasBlockChecksums()
                ? this
                : new FormatFeatures(with(reader, BLOCK_CHECKSUMS, true), with(writer, BLOCK_CHECKSUMS, true));
    }

    public boolean hasBlockChecksums() {
        return reader.contains(BLOCK_CHECKSUMS);
    }

    private static List<String> with(List<String> names, String name, boolean used) {
        return Stream.concat(
                        names.stream().filter(other -> !other.equals(name)), used ? Stream.of(name) : Stream.empty())
                .toList();
    }

    void checkReadable(String location) {
        check(reader, location, "read");
    }

    /** Cleanup counts as writing: it might not know every kind of file that an unknown feature refers to. */
    public void checkWritable(String location) {
        check(writer, location, "change");
    }

    private static void check(List<String> features, String location, String verb) {
        List<String> unknown =
                features.stream().filter(name -> !KNOWN.contains(name)).toList();
        if (!unknown.isEmpty()) {
            throw new UnsupportedFeatureException(
                    "The table at %s uses the features %s, which this release does not know. Upgrade Sarissa to %s it."
                            .formatted(location, unknown, verb));
        }
    }
}
