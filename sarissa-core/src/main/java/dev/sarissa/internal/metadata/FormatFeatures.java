package dev.sarissa.internal.metadata;

import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import java.util.List;
import java.util.stream.Stream;

/** The extensions of the format that a version uses. A program must refuse what it would misread or damage. */
public record FormatFeatures(List<String> reader, List<String> writer) {
    public static final FormatFeatures NONE = new FormatFeatures(List.of(), List.of());

    private static final String COORDINATOR = "coordinator";
    /** What this release may write anywhere, and so lists in every root that it commits. */
    private static final List<String> ALWAYS = List.of("block-checksums", "tagged-fields", "cell-states", "undo");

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

    /** These features, and those that every commit of this release lists. */
    public FormatFeatures upgraded() {
        FormatFeatures features = this;
        for (String name : reader.containsAll(ALWAYS) ? List.<String>of() : ALWAYS) {
            features = new FormatFeatures(with(features.reader, name, true), with(features.writer, name, true));
        }
        return features;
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
        List<String> unknown = features.stream()
                .filter(name -> !name.equals(COORDINATOR) && !ALWAYS.contains(name))
                .toList();
        if (!unknown.isEmpty()) {
            throw new UnsupportedFeatureException(
                    "The table at %s uses the features %s, which this release does not know. Upgrade Sarissa to %s it."
                            .formatted(location, unknown, verb));
        }
    }
}
