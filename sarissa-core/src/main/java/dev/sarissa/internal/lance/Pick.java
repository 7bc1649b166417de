package dev.sarissa.internal.lance;

import java.util.List;
import org.apache.arrow.vector.FieldVector;

/**
 * Where a file keeps a field of the table.
 *
 * @param index the field's place among the file's columns, or among the fields of its parent there
 * @param children one for each child of the table's field; empty if the file's field has the table's shape
 */
record Pick(int index, List<Pick> children) {
    /** A field of a struct that the file was written without. */
    static final Pick ABSENT = whole(-1);

    static Pick whole(int index) {
        return new Pick(index, List.of());
    }

    /** Makes a vector of the table's field show the values of one of the file's. */
    void share(FieldVector from, FieldVector to) {
        if (children.isEmpty()) {
            SharedBuffers.share(from, to);
            return;
        }
        SharedBuffers.shareWithoutChildren(from, to);
        for (int i = 0; i < children.size(); i++) {
            Pick child = children.get(i);
            FieldVector target = to.getChildrenFromFields().get(i);
            if (child.equals(ABSENT)) {
                target.setInitialCapacity(from.getValueCount());
                target.allocateNew();
                target.setValueCount(from.getValueCount());
            } else {
                child.share(from.getChildrenFromFields().get(child.index), target);
            }
        }
    }
}
