package dev.sarissa.internal.write;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.model.DataFile;
import org.jspecify.annotations.Nullable;

/** Makes sure that sound block checksums lie beside one data file. */
record ChecksumTask(TableAddress table, DataFile file) implements FileTask {
    /**
     * A file's outcome. Damage is one, so that a damaged file does not keep the others from their checksums.
     *
     * @param wasRead false if its checksums were already there, as a stopped run leaves them
     * @param damage why it has none, or null
     */
    record Built(DataFile file, boolean wasRead, @Nullable String damage) implements FileTask.Built {
        @Override
        public Target target() {
            return ChecksumTask.target(file);
        }
    }

    static Target target(DataFile file) {
        return new Target(file.id(), "checksums");
    }

    @Override
    public Target target() {
        return target(file);
    }

    @Override
    public Built execute(TableContext context) {
        try {
            if (context.files().hasChecksumsBeside(file)) {
                return new Built(file, false, null);
            }
            context.files().recordChecksums(file);
            return new Built(file, true, null);
        } catch (CorruptTableException e) {
            return new Built(file, false, String.valueOf(e.getMessage()));
        }
    }
}
