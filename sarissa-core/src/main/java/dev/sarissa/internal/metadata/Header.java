package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.proto.TaggedProtos.ImportSource;
import dev.sarissa.internal.metadata.proto.TaggedProtos.RootFields;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a version that rarely change, and that any change may depend on.
 *
 * @param epoch the number of restores and overwrites
 * @param stampBase stamps in this epoch are above it, so none is ever used twice
 * @param rewrites the number of compactions that moved rows
 * @param tagged the root's tagged fields. Every commit carries them forward, known to this release or not
 */
public record Header(
        Config config,
        SchemaRef schema,
        int nextFieldId,
        long epoch,
        long stampBase,
        long rewrites,
        Retention retention,
        RootFields tagged) {
    /** Reads and writes all but the tagged fields, which end the root. */
    static Header read(Decoder in) {
        return new Header(
                Config.read(in),
                SchemaRef.read(in),
                in.count(),
                in.number(),
                in.number(),
                in.number(),
                new Retention(in.number(), in.number(), in.number()),
                RootFields.getDefaultInstance());
    }

    void write(Encoder out) {
        config.write(out);
        schema.write(out);
        out.number(nextFieldId).number(epoch).number(stampBase).number(rewrites);
        out.number(retention.floor()).number(retention.cutoffMillis()).number(retention.cleanups());
    }

    /** A job of a lower generation is open only if its record says so. */
    public long generationFloor() {
        return tagged.getGenerationFloor();
    }

    /** Whether cleanup has left the row maps of all compactions since an earlier version of this epoch. */
    public boolean hasRewritesSince(Header earlier) {
        return tagged.getSweptRewrites() <= earlier.rewrites;
    }

    public Header withSweptRewrite(long sequence) {
        return sequence <= tagged.getSweptRewrites()
                ? this
                : withTagged(tagged.toBuilder().setSweptRewrites(sequence).build());
    }

    public Header withSchema(SchemaRef newSchema, int newNextFieldId) {
        return new Header(config, newSchema, newNextFieldId, epoch, stampBase, rewrites, retention, tagged);
    }

    public Header withNextEpoch(long maxStamp) {
        return new Header(config, schema, nextFieldId, epoch + 1, maxStamp, rewrites, retention, tagged);
    }

    public Header withNextRewrite() {
        return new Header(config, schema, nextFieldId, epoch, stampBase, rewrites + 1, retention, tagged);
    }

    /** Raises the floor and the cutoff to at least these, and counts a cleanup. */
    public Header withCleanup(long floor, long cutoffMillis) {
        Retention next = new Retention(
                Math.max(floor, retention.floor()),
                Math.max(cutoffMillis, retention.cutoffMillis()),
                retention.cleanups() + 1);
        return new Header(config, schema, nextFieldId, epoch, stampBase, rewrites, next, tagged);
    }

    public Header withCoordinator(@Nullable CoordinatorConfig coordinator) {
        return withConfig(config.withCoordinator(coordinator));
    }

    /** Notes how many files the table has from each directory of another dataset, unless it has noted that directory. */
    public Header withImports(Map<String, Long> files) {
        Map<String, Long> unnoted = new TreeMap<>(files);
        tagged.getImportsList().forEach(source -> unnoted.remove(source.getDirectory()));
        RootFields.Builder fields = tagged.toBuilder();
        unnoted.forEach((directory, count) -> fields.addImports(
                ImportSource.newBuilder().setDirectory(directory).setFiles(count)));
        return withTagged(fields.build());
    }

    public Header withTagged(RootFields fields) {
        return new Header(config, schema, nextFieldId, epoch, stampBase, rewrites, retention, fields);
    }

    /** This with the cluster and summary columns of another configuration, which go with that one's schema. */
    public Header withColumnRoles(Config roles) {
        return withConfig(new Config(
                config.maxNodeBytes(),
                config.maxChildren(),
                roles.clusterFields(),
                roles.summaryFields(),
                config.properties()));
    }

    public Header withConfig(Config newConfig) {
        return new Header(newConfig, schema, nextFieldId, epoch, stampBase, rewrites, retention, tagged);
    }
}
