package dev.sarissa.internal.metadata;

/**
 * Names one root. A number alone does not: once cleanup has freed it, a stalled writer can store a root there that was
 * never committed.
 */
public record RootId(long version, long nonce) {
    private static final long ANY_NONCE = -1;

    /** A version that a commit has kept from cleanup, as a tag does. Its number cannot have been freed. */
    public static RootId retained(long version) {
        return new RootId(version, ANY_NONCE);
    }

    boolean names(Root root) {
        return version == root.version() && (nonce == ANY_NONCE || nonce == root.nonce());
    }

    public RootId later(RootId other) {
        return other.version > version ? other : this;
    }
}
