package dev.sarissa.cli;

import java.util.LinkedHashMap;

/** An object in a JSON result. Its members are printed in the order in which they were set. */
final class JsonObject extends LinkedHashMap<String, Object> {
    private static final long serialVersionUID = 1;

    JsonObject with(String name, Object value) {
        put(name, value);
        return this;
    }
}
