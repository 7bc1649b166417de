package dev.sarissa.server.internal.flight;

/**
 * What the server refuses to go beyond.
 *
 * @param messageBytes the size of one message from a client
 * @param streams the calls at once
 */
public record Limits(int messageBytes, int streams) {}
