package dev.sarissa.internal.interchange;

import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.file.lance.Footer;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.spi.ObjectStore;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a data file says of itself. Reading it takes a few small requests, and not Lance's library.
 *
 * @param paths for each physical column, the fields from a top-level one down to the one that it holds
 */
record FileDescriptor(long rows, List<List<Step>> paths) {
    private static final int SCHEMA = 1;
    private static final int ROWS = 2;
    private static final int SCHEMA_FIELDS = 1;

    /** The id of the parts of a blob's description, which are no fields of their own. */
    private static final int NO_ID = -1;

    /**
     * A field on the way to a physical column.
     *
     * @param firstColumn its own physical column, or else that of its first leaf
     */
    record Step(FieldTree tree, int firstColumn) {}

    static FileDescriptor read(ObjectStore store, DataFile file) {
        MessageReader in = new MessageReader(Footer.descriptor(store, file));
        List<LanceField> fields = new ArrayList<>();
        long rows = 0;
        try {
            for (int field = in.next(); field != 0; field = in.next()) {
                if (field == ROWS) {
                    rows = in.number();
                } else if (field == SCHEMA) {
                    MessageReader schema = in.message();
                    while (schema.next() == SCHEMA_FIELDS) {
                        fields.add(LanceField.read(schema.message()));
                    }
                }
            }
            if (rows < 0 || rows > Integer.MAX_VALUE) {
                throw new MalformedException("it claims more rows than a fragment can have");
            }
            fields.removeIf(field -> field.id() == NO_ID);
            List<List<Step>> paths = new ArrayList<>();
            DataFile.Foreign foreign = file.foreign();
            number(
                    FieldTree.columns(fields),
                    List.of(),
                    foreign != null && foreign.shape().minorVersion() == 0,
                    paths);
            return new FileDescriptor(rows, paths);
        } catch (MalformedException e) {
            throw StoredFile.of(store, file).corrupt("is damaged: " + e.getMessage());
        }
    }

    /** In 2.0 a parent has a physical column too. */
    private static void number(
            List<FieldTree> siblings, List<Step> parent, boolean numbersParents, List<List<Step>> paths) {
        for (FieldTree tree : siblings) {
            List<Step> path = Stream.concat(parent.stream(), Stream.of(new Step(tree, paths.size())))
                    .toList();
            if (tree.isOneColumn() || numbersParents) {
                paths.add(path);
            }
            if (!tree.isOneColumn()) {
                number(tree.children(), path, numbersParents, paths);
            }
        }
    }

    /** The fields on the way to a physical column, or none if the file has no such column. */
    List<Step> path(int column) {
        return column >= 0 && column < paths.size() ? paths.get(column) : List.of();
    }

    /** The first physical column of each top-level field. */
    List<Integer> starts() {
        return paths.stream().map(path -> path.get(0).firstColumn()).distinct().toList();
    }
}
