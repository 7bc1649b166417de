/** The seam for a service that orders a table's commits in place of the store's conditional put. */
@NullMarked
package dev.sarissa.internal.commit.coordinator;

import org.jspecify.annotations.NullMarked;
