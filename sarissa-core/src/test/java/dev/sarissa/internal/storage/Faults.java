package dev.sarissa.internal.storage;

/** Decides what happens to each call of a {@link FaultyStore}. */
@FunctionalInterface
public interface Faults {
    /**
     * Runs on the caller's thread before the call takes effect. It may block, which stalls the caller, or throw, which
     * crashes it. A bulk delete asks once for each path.
     */
    Fault choose(Operation operation, String path);

    /** A kind of call. Ranged reads are reads. */
    enum Operation {
        READ,
        SIZE,
        PUT,
        PUT_IF_ABSENT,
        LIST,
        DELETE,
        TIDY
    }

    /** What goes wrong. A call that changes nothing simply fails under any fault. */
    enum Fault {
        NONE,
        /** The call throws and has no effect, as on a full disk. */
        FAIL,
        /** The call takes effect. A conditional put then answers "unknown", and any other call throws. */
        LOST_REPLY,
        /** The caller sees a lost reply, but the effect waits for {@link FaultyStore#deliverLate}. */
        LATE
    }
}
