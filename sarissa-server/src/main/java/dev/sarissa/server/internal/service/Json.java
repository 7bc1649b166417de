package dev.sarissa.server.internal.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.InvalidInputException;
import dev.sarissa.work.ReportFields;
import java.io.IOException;

/** Requests and replies as trees. No class is ever chosen by what a client sends. */
public final class Json {
    /** A tree takes dozens of times the memory of its text, so the limit on a message's size is not enough. */
    private static final int TOKENS_MAX = 1 << 22;

    private static final ObjectMapper MAPPER = new ObjectMapper(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxTokenCount(TOKENS_MAX)
                            .build())
                    .build())
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private Json() {}

    public static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    static ObjectNode of(Record report) {
        return of(ReportFields.of(report));
    }

    static ObjectNode of(ReportFields fields) {
        return MAPPER.valueToTree(fields);
    }

    public static byte[] bytes(JsonNode node) {
        return node.toString().getBytes(UTF_8);
    }

    /** An empty body is an object with no fields. */
    public static ObjectNode parse(byte[] body) {
        try {
            if ((body.length == 0 ? object() : MAPPER.readTree(body)) instanceof ObjectNode object) {
                return object;
            }
            throw new InvalidInputException("The request must be a JSON object.");
        } catch (StreamConstraintsException e) {
            throw new InvalidInputException(
                    "The request's JSON has over %d values, or one that is too long or too deep. Split the request."
                            .formatted(TOKENS_MAX),
                    e);
        } catch (IOException e) {
            throw new InvalidInputException("The request is not valid JSON. Send one object, in UTF-8.", e);
        }
    }
}
