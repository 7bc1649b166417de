package dev.sarissa.internal.job;

import dev.sarissa.internal.metadata.RootId;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The versions that a job keeps from cleanup. Both only rise. A pin that is written late may name a root that is gone.
 *
 * @param scopeRoot the version whose rows the job covers
 * @param readRoot the version that its newest tasks read
 */
public record Pin(RootId scopeRoot, RootId readRoot) {
    private static final String ROOT = "(\\d{1,18})-(\\d{1,18})";
    private static final Pattern NAME = Pattern.compile("pin-" + ROOT + "-" + ROOT);

    static Pin at(RootId root) {
        return new Pin(root, root);
    }

    static Optional<Pin> parse(String name) {
        Matcher parts = NAME.matcher(name);
        return parts.matches() ? Optional.of(new Pin(root(parts, 1), root(parts, 3))) : Optional.empty();
    }

    private static RootId root(Matcher parts, int group) {
        return new RootId(Long.parseLong(parts.group(group)), Long.parseLong(parts.group(group + 1)));
    }

    String name() {
        return "pin-" + scope() + "-" + scopeRoot.nonce() + "-" + read() + "-" + readRoot.nonce();
    }

    long scope() {
        return scopeRoot.version();
    }

    long read() {
        return readRoot.version();
    }

    Pin withRead(RootId root) {
        return new Pin(scopeRoot, root);
    }

    Pin max(Pin other) {
        return new Pin(scopeRoot.later(other.scopeRoot), readRoot.later(other.readRoot));
    }
}
