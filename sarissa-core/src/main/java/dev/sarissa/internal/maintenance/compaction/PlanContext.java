package dev.sarissa.internal.maintenance.compaction;

import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.metadata.model.TableSchema;
import java.io.Serializable;

/** What all tasks of one plan share. */
public record PlanContext(TableAddress table, ReadVersions readVersions, TableSchema schema) implements Serializable {}
