package dev.sarissa.server.internal.service;

/** A call that its token does not allow. It is thrown before anything is changed. */
final class DeniedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    DeniedException(String message) {
        super(message);
    }
}
