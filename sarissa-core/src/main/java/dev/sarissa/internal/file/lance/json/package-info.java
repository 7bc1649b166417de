/** Turns the JSONB that Lance stores for a JSON column into text, in files of any version. */
@NullMarked
package dev.sarissa.internal.file.lance.json;

import org.jspecify.annotations.NullMarked;
