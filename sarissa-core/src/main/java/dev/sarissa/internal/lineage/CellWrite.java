package dev.sarissa.internal.lineage;

import dev.sarissa.internal.metadata.model.Patch;
import org.roaringbitmap.RoaringBitmap;

/** A patch, with its rows loaded. */
public record CellWrite(Patch patch, RoaringBitmap rows) {}
