package dev.sarissa.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.InvalidInputException;
import dev.sarissa.server.internal.service.Grant;
import dev.sarissa.server.internal.service.Json;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** An immutable token with a name, which the log and the history of tables show, and with limits on what it may do. */
public final class NamedToken {
    private static final List<String> FIELDS = List.of("token", "tables", "write");

    final String secret;
    final Grant grant;

    private NamedToken(String secret, Grant grant) {
        this.secret = secret;
        this.grant = grant;
    }

    /**
     * A token that reads every table, and writes nothing.
     *
     * @param name 1 to 64 ASCII letters, digits and {@code . _ @ -}
     * @param secret as for {@link ServerOptions#withToken}
     */
    public static NamedToken of(String name, String secret) {
        return new NamedToken(ServerOptions.checkSecret(secret, "A token"), new Grant(checkName(name), null, Set.of()));
    }

    private static String checkName(String name) {
        if (!name.matches("[\\w.@-]{1,64}")) {
            throw new InvalidInputException(
                    "A token's name must have 1 to 64 ASCII letters, digits and . _ @ -, and nothing else.");
        }
        return name;
    }

    /** Limits it to the tables, and the Lance datasets, of these names. It sees no others. */
    public NamedToken withTables(Collection<String> tables) {
        return new NamedToken(secret, new Grant(grant.name(), Set.copyOf(tables), grant.columns()));
    }

    /** Lets it write the columns of these names in its tables, and change nothing else. */
    public NamedToken withColumns(Collection<String> columns) {
        return new NamedToken(secret, new Grant(grant.name(), grant.tables(), Set.copyOf(columns)));
    }

    /** Lets it make any change to its tables, and drop them. */
    public NamedToken withAllWrites() {
        return new NamedToken(secret, new Grant(grant.name(), grant.tables(), null));
    }

    /**
     * Reads a JSON object that has each token under its name, such as {@code {"ann": {"token": "…", "tables": ["docs"], "write":
     * ["score"]}}}. {@code write} may also be {@code "all"}. No error quotes a secret.
     */
    public static List<NamedToken> parse(byte[] json) {
        ObjectNode tokens;
        try {
            tokens = Json.parse(json);
        } catch (InvalidInputException mayQuoteASecret) {
            throw new InvalidInputException(
                    "The tokens must be one valid JSON object, which has each token once, under its name.");
        }
        return tokens.propertyStream()
                .map(entry -> parse(checkName(entry.getKey()), entry.getValue()))
                .toList();
    }

    /** Refuses an unknown field, since a misspelt {@code tables} would open them all. */
    private static NamedToken parse(String name, JsonNode fields) {
        if (!fields.path("token").isTextual()
                || !fields.propertyStream().allMatch(field -> FIELDS.contains(field.getKey()))) {
            throw new InvalidInputException(
                    "The token '%s' must be an object with the string 'token', and no other fields than 'tables' and 'write'."
                            .formatted(name));
        }
        String secret = fields.get("token").textValue();
        NamedToken token = of(name, ServerOptions.checkSecret(secret, "The secret of the token '%s'".formatted(name)));
        if (fields.has("tables")) {
            token = token.withTables(names(
                    fields.get("tables"),
                    "The field 'tables' of the token '%s' must be a list of names.".formatted(name)));
        }
        if (!fields.has("write")) {
            return token;
        }
        return fields.get("write").asText().equals("all")
                ? token.withAllWrites()
                : token.withColumns(names(
                        fields.get("write"),
                        "The field 'write' of the token '%s' must be a list of columns, or \"all\".".formatted(name)));
    }

    private static List<String> names(JsonNode list, String refusal) {
        if (!list.isArray() || !list.valueStream().allMatch(JsonNode::isTextual)) {
            throw new InvalidInputException(refusal);
        }
        return list.valueStream().map(JsonNode::textValue).toList();
    }

    /** Its name. */
    @Override
    public String toString() {
        return grant.name();
    }
}
