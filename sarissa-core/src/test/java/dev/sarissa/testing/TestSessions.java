package dev.sarissa.testing;

import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.internal.engine.Engine;
import dev.sarissa.spi.ObjectStore;
import java.util.function.UnaryOperator;

/** Starts sessions that are as usual but for their stores. */
public final class TestSessions {
    private TestSessions() {}

    public static Session through(SessionOptions options, UnaryOperator<ObjectStore> stores) {
        Engine.Parts usual = Engine.Parts.defaults(options);
        return Engine.create(options, new Engine.Parts(usual.environment(), stores, usual.format()));
    }
}
