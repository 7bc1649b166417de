package dev.sarissa.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.sarissa.Session;
import dev.sarissa.sql.output.Grid;
import dev.sarissa.sql.value.JsonValues;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.work.ReportFields;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a command works with: its session, and its output as either text or one JSON object. */
final class Context implements AutoCloseable {
    private final Console console;
    private final boolean isJson;
    private final Writer out;
    private final ReportFields fields = ReportFields.of();
    private @Nullable JsonGenerator json;
    private @Nullable Session session;
    private boolean finished;

    Context(Console console, boolean isJson) {
        this.console = console;
        this.isJson = isJson;
        this.out = new BufferedWriter(new OutputStreamWriter(console.out(), UTF_8));
    }

    Console console() {
        return console;
    }

    boolean isJson() {
        return isJson;
    }

    Session session() {
        if (session == null) {
            session = Session.create();
        }
        return session;
    }

    /** Sets a field of the JSON result. */
    Context field(String name, Object value) {
        fields.with(name, value);
        return this;
    }

    /** Sets a field for each component of a report. */
    Context fields(Record report) {
        fields.and(report);
        return this;
    }

    Context fields(ReportFields more) {
        fields.putAll(more);
        return this;
    }

    /** Prints a line of the text result, with control characters escaped. */
    void say(String line) {
        if (isJson) {
            return;
        }
        try {
            out.write(Texts.printable(line) + "\n");
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts a table in the text result. */
    Grid grid(String... headings) throws IOException {
        return new Grid(isJson ? Writer.nullWriter() : out, List.of(headings));
    }

    /** Starts the JSON result, so that a member too large to hold can be streamed into it. */
    JsonGenerator json() throws IOException {
        if (json == null) {
            json = JsonValues.generator(out);
            json.writeStartObject();
        }
        return json;
    }

    void warn(String warning) {
        console.err().println("warning: " + Texts.printable(warning));
    }

    /** Completes the result of a command that did not throw. A second call does nothing. */
    void finish() throws IOException {
        if (isJson && !finished) {
            finished = true;
            field("io", session().io());
            JsonValues.writeMembers(json(), fields);
            json().writeEndObject();
            json().writeRaw('\n');
            json().flush();
        }
        out.flush();
    }

    @Override
    public void close() {
        if (session != null) {
            session.close();
        }
    }
}
