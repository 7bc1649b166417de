package dev.sarissa.internal.job;

import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.RootId;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The versions that a job keeps from cleanup. Both start at the version where it began, and only rise.
 *
 * @param scopeRoot the version whose rows the job covers. Only a commit to the job's record moves it
 * @param readRoot the version that its newest tasks read. A marker file moves it, and one that is written late may name a
 *     root that is gone
 */
public record Pin(RootId scopeRoot, RootId readRoot) {
    private static final String ROOT = "(\\d{1,18})-(\\d{1,18})";
    private static final Pattern MARKER = Pattern.compile("pin-(?:" + ROOT + "-)?" + ROOT);
    private static final RootId NONE = new RootId(0, 0);

    /** What a marker file pins. In format 1, its name also gave the scope. */
    static Optional<Pin> parse(String name) {
        Matcher parts = MARKER.matcher(name);
        return parts.matches()
                ? Optional.of(new Pin(parts.group(1) == null ? NONE : root(parts, 1), root(parts, 3)))
                : Optional.empty();
    }

    private static RootId root(Matcher parts, int group) {
        return new RootId(Long.parseLong(parts.group(group)), Long.parseLong(parts.group(group + 1)));
    }

    static String marker(RootId read) {
        return "pin-" + read.version() + "-" + read.nonce();
    }

    long scope() {
        return scopeRoot.version();
    }

    long read() {
        return readRoot.version();
    }

    /** This pin, with the scope of the last refresh that a job's record shows. */
    public Pin with(@Nullable JobRecord record) {
        return record == null ? this : max(new Pin(RootId.retained(record.scopeVersion()), NONE));
    }

    Pin max(Pin other) {
        return new Pin(scopeRoot.later(other.scopeRoot), readRoot.later(other.readRoot));
    }
}
