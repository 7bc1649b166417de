package dev.sarissa.sql.input;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.sarissa.sql.value.JsonValues;
import dev.sarissa.sql.value.ValueSetter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A file of JSON objects: one after another, or in one array. */
final class JsonSource implements InputSource {
    private final TextFile text;
    private final JsonShape shape;
    private final Consumer<String> warnings;

    /** By column, the line of the first object that lacks it. */
    private final Map<String, Long> gaps = new HashMap<>();

    /** An object, the line on which it starts, and roughly its size. */
    private record Row(long line, Map<?, ?> members, long chars) {}

    /** Reads the whole file to learn its columns. */
    JsonSource(TextFile text, InputOptions options, Consumer<String> warnings) throws IOException {
        this.text = text;
        this.shape = new JsonShape(options);
        this.warnings = warnings;
        try (ParsedAhead<Row> rows = new ParsedAhead<>(new Records(), Row::chars)) {
            Row first = rows.next();
            for (Row row = first; row != null; row = rows.next()) {
                shape.observe(row.members(), row.line());
                noteGaps(requireNonNull(first), row);
                if (shape.hasTooManyMembers()) {
                    throw file().error(
                                    row.line(),
                                    "the objects have over 10,000 different keys. Each object must be one row");
                }
            }
        }
        if (shape.members().isEmpty()) {
            throw file().error("it has no columns. Give a file with one JSON object for each row");
        }
    }

    private void noteGaps(Row first, Row row) {
        if (row.members().size() == shape.members().size()
                && first.members().size() == shape.members().size()) {
            return;
        }
        for (Object name : first.members().keySet()) {
            if (!row.members().containsKey(name)) {
                gaps.putIfAbsent((String) name, row.line());
            }
        }
        for (Object name : row.members().keySet()) {
            if (!first.members().containsKey(name)) {
                gaps.putIfAbsent((String) name, first.line());
            }
        }
    }

    @Override
    public OptionalLong lineWithout(String field) {
        Long line = gaps.get(field);
        return line == null ? OptionalLong.empty() : OptionalLong.of(line);
    }

    @Override
    public InputFile file() {
        return text.file();
    }

    @Override
    public List<Field> fields() {
        return shape.members().entrySet().stream()
                .map(member -> member.getValue().field(member.getKey(), true))
                .toList();
    }

    @Override
    public String placeOf(long row) throws IOException {
        return "line " + ParsedAhead.recordAt(new Records(), row).line();
    }

    @Override
    public Pass open(List<Target> targets) throws IOException {
        List<String> keys = List.copyOf(shape.members().keySet());
        List<ValueSetter> writers = new ArrayList<>();
        List<JsonShape> columns = List.copyOf(shape.members().values());
        for (Target target : targets) {
            JsonShape column = columns.get(target.source());
            column.forEachNumeric(target.field(), strings -> strings.checkDecimalMark(file(), target, MarkHint.NONE));
            writers.add(column.strings().writer(file(), target, MarkHint.NONE, warnings));
            ExampleField misfit = column.misfit();
            if (misfit != null && target.inferred()) {
                warnings.accept(
                        misfit.note(file(), target, "is unlike the values before it, so they are all kept as text"));
            }
        }
        return new ParsedAhead<>(new Records(), Row::chars).batches((row, index) -> {
            for (int i = 0; i < targets.size(); i++) {
                Target target = targets.get(i);
                target.set(writers.get(i), index, row.members().get(keys.get(target.source())), file(), row.line());
            }
        });
    }

    /** One pass over the objects. */
    private final class Records implements ParsedAhead.Parser<Row> {
        private final JsonParser parser;
        private long line = 1;

        Records() throws IOException {
            parser = JsonValues.parser(text.open());
        }

        @Override
        public @Nullable Row next() throws IOException {
            boolean inRecord = false;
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
                JsonLocation start = parser.currentTokenLocation();
                line = start.getLineNr();
                inRecord = true;
                if (JsonValues.read(parser) instanceof Map<?, ?> members) {
                    return new Row(
                            line,
                            members,
                            Long.BYTES + parser.currentLocation().getCharOffset() - start.getCharOffset());
                }
                throw file().error(line, "this is not a JSON object. Each row must be one, such as {\"id\": 1}");
            } catch (JsonProcessingException e) {
                String reason = e.getOriginalMessage()
                        .lines()
                        .findFirst()
                        .orElse("")
                        .replaceFirst("(: | \\()(was expecting|expected|start marker|for |enable).*", "");
                throw file().error(
                                inRecord ? line : parser.currentLocation().getLineNr(),
                                "this is not valid JSON: %s. Correct or remove it".formatted(reason));
            }
        }

        @Override
        public void close() throws IOException {
            parser.close();
        }
    }
}
