package dev.sarissa.internal.job;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The versions that a job keeps from cleanup. Both only rise.
 *
 * @param scope the version whose rows the job covers
 * @param read the version that its newest tasks read
 */
public record Pin(long scope, long read) {
    private static final Pattern NAME = Pattern.compile("pin-(\\d{1,18})-(\\d{1,18})");

    static Optional<Pin> parse(String name) {
        Matcher parts = NAME.matcher(name);
        return parts.matches()
                ? Optional.of(new Pin(Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2))))
                : Optional.empty();
    }

    String name() {
        return "pin-" + scope + "-" + read;
    }

    Pin max(Pin other) {
        return new Pin(Math.max(scope, other.scope), Math.max(read, other.read));
    }
}
