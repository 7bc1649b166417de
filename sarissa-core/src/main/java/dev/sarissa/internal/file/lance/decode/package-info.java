/**
 * What the decoders of all versions of the format share: a file's schema and pages, the match of a table's column to
 * them, and the buffers that values are decoded into.
 *
 * <p>Decoders do no I/O. An imported file may have no checksums, so they trust no number in it: they report one that
 * does not fit as a {@code MalformedException}, and allocate for a claimed size only what a batch's budget allows.
 */
@NullMarked
package dev.sarissa.internal.file.lance.decode;

import org.jspecify.annotations.NullMarked;
