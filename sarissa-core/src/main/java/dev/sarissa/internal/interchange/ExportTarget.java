package dev.sarissa.internal.interchange;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.commit.ConditionalPut;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.file.DataFormat;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceManifest;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A place that is free for a table's export, or holds its earlier ones.
 *
 * @param tableData the table's own store, whose reads of data files are not counted as metadata
 * @param invertedNames how the dataset {@linkplain ManifestFile#path(long, boolean) names its manifests}
 * @param latest the dataset's latest version, if it has one
 */
record ExportTarget(
        ObjectStore store,
        DataFormat format,
        ObjectStore tableData,
        long nextVersion,
        boolean invertedNames,
        @Nullable LanceManifest latest) {
    /** The setting of a dataset that holds the id of the table that it was exported from. */
    static final String TABLE_KEY = "sarissa.table";

    static ExportTarget open(
            TableAddress table, Function<String, ObjectStore> stores, DataFormat format, String dataset) {
        ObjectStore store = stores.apply(dataset);
        if (store.size(Layout.IDENTITY).isPresent()) {
            throw new InvalidInputException(
                    "%s holds a Sarissa table, whose files Lance's cleanup would delete. Export to another place."
                            .formatted(store.location()));
        }
        Locations.checkApart(table.location(), store.location());
        TargetChecks.checkNotInsideAnother(stores, store.location());
        ObjectStore tableData = stores.apply(table.location());
        ManifestFile file = ManifestFile.latest(store).orElse(null);
        if (file == null) {
            TargetChecks.checkEmpty(store);
            return new ExportTarget(store, format, tableData, 1, true, null);
        }
        LanceManifest latest = file.manifest();
        if (!table.id().toString().equals(latest.getConfigMap().get(TABLE_KEY))) {
            throw new InvalidInputException(
                    "%s holds a Lance dataset that is not an export of this table. Export to another place."
                            .formatted(store.location()));
        }
        return new ExportTarget(store, format, tableData, file.version() + 1, file.isInverted(), latest);
    }

    /**
     * Makes the next version exist, and tells whether it is this one. A remote store may have no conditional put, so a
     * version that appeared while the files were written is looked for first.
     */
    PutResult commit(byte[] manifest, Environment environment) {
        String path = ManifestFile.path(nextVersion, invertedNames);
        PutResult result = store.isDistant() && store.size(path).isPresent()
                ? PutResult.EXISTS
                : ConditionalPut.sendOrPut(store, environment, path, manifest);
        boolean isOurs = result == PutResult.EXISTS
                && store.read(path)
                        .filter(found -> Arrays.equals(found, manifest))
                        .isPresent();
        return isOurs ? PutResult.CREATED : result;
    }
}
