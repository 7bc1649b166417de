/**
 * Import from Lance datasets and export to them. The manifests are read and written here, from Lance's published
 * format; field numbers are those of its table.proto and file.proto.
 */
@NullMarked
package dev.sarissa.internal.interchange;

import org.jspecify.annotations.NullMarked;
