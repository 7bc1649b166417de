package dev.sarissa.internal.compaction;

import dev.sarissa.internal.model.TableSchema;
import dev.sarissa.internal.table.Basis;
import dev.sarissa.internal.table.TableAddress;
import java.io.Serializable;

/** What all tasks of one plan share. */
public record TaskContext(TableAddress table, Basis basis, TableSchema schema) implements Serializable {}
