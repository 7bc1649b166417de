package dev.sarissa.sql.input;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.sarissa.sql.input.InputSource.Column;
import dev.sarissa.sql.value.JsonValues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One pass over a file of JSON objects: one after another, or in one array. */
record JsonRows(InputFile file, JsonParser parser) implements ParsedAhead.Parser<JsonRows.Row> {
    record Row(long line, Map<?, ?> members, long chars) implements TextSource.Row {
        @Override
        public @Nullable Object value(Column column) {
            return members.get(column.name());
        }
    }

    private JsonRows(InputFile file) throws IOException {
        this(file, JsonValues.parser(file.text().open()));
    }

    /** Reads the whole file to learn its columns. */
    static InputSource source(InputFile file) throws IOException {
        ValueProfile objects = new ValueProfile(file.options(), true);
        // By each key of the first object, the line of the first object that lacks it, or else 0.
        Map<Object, Long> gaps = new HashMap<>();
        Sightings rows = new Sightings();
        ParsedAhead.forEach(new JsonRows(file), row -> {
            objects.observe(row.members(), row.line());
            rows.add("", row.line());
            if (rows.count == 1) {
                row.members().keySet().forEach(key -> gaps.put(key, 0L));
            } else if (row.members().size() < objects.members.size()) {
                gaps.replaceAll((key, gap) -> gap > 0 || row.members().containsKey(key) ? gap : row.line());
            }
            if (objects.hasTooManyMembers()) {
                throw file.error(
                        row.line(), "the objects have over 10,000 different keys. Each object must be one row");
            }
        });
        if (objects.members.isEmpty()) {
            throw file.error("it has no columns. Give a file with one JSON object for each row");
        }
        List<Column> columns = new ArrayList<>();
        objects.members.forEach((key, profile) -> columns.add(
                new Column(profile.field(key, true), columns.size(), profile, gaps.getOrDefault(key, rows.line))));
        return new TextSource(file, columns, () -> new JsonRows(file));
    }

    @Override
    public @Nullable Row next() throws IOException {
        JsonLocation start = null;
        try {
            JsonToken token = parser.nextToken();
            while (token == JsonToken.END_ARRAY
                    || (token == JsonToken.START_ARRAY
                            && parser.getParsingContext().getNestingDepth() == 1)) {
                token = parser.nextToken();
            }
            if (token == null) {
                return null;
            }
            start = parser.currentTokenLocation();
            if (JsonValues.read(parser) instanceof Map<?, ?> members) {
                long chars = parser.currentLocation().getCharOffset() - start.getCharOffset();
                return new Row(start.getLineNr(), members, Long.BYTES + chars);
            }
            throw file.error(start.getLineNr(), "this is not a JSON object. Each row must be one, such as {\"id\": 1}");
        } catch (JsonProcessingException e) {
            String reason = e.getOriginalMessage()
                    .replaceFirst("(?s)(\\R|(: | \\()(was expecting|expected|start marker|for |enable)).*", "");
            long line = (start != null ? start : parser.currentLocation()).getLineNr();
            throw file.error(line, "this is not valid JSON: %s. Correct or remove it", reason);
        }
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }
}
