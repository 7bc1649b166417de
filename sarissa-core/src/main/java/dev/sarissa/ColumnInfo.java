package dev.sarissa;

import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * One column of a version.
 *
 * @param fieldId its identity, which survives renames and is never reused
 * @param field its name, type and nullability
 * @param version rises whenever an update or publish writes the column; 0 if none has
 * @param patches the patches in its manifest
 * @param patchBytes the size of the files that those patches read
 * @param indexes the indexes that are declared on it
 */
public record ColumnInfo(
        int fieldId, Field field, long version, long patches, long patchBytes, Set<IndexType> indexes) {}
