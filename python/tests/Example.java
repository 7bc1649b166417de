import dev.sarissa.*;
import dev.sarissa.expr.*;
import dev.sarissa.sql.*;
import dev.sarissa.work.*;
import java.io.IOException;
import java.nio.file.*;
import java.time.*;
import java.util.*;
import java.util.function.*;
import java.util.stream.*;
import org.apache.arrow.vector.*;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.*;

/**
 * What the docs' fragments of Java take for granted, as fields, which a fragment's own variables may hide. Each fragment
 * gets fresh tables, and must leave them sound and leak no memory. test_user_docs.py puts the fragments into main.
 */
public abstract class Example {
    static final Field embeddingField = Field.nullable("embedding", new ArrowType.Int(64, true));
    static final Field scoreField = Field.nullable("score", new ArrowType.Int(64, true));

    final Session session = Session.create();
    final Session workerSession = Session.create();
    final String location = "corpus/docs";
    final Example model = this;
    final BatchFunction function = this::embed;
    final BatchFunction scorer = batch -> ones(scoreField, batch);
    final BatchFunction fixTypos = batch -> batch.slice(0);
    Table table;
    Scan scan;
    Job job;
    Job embed;
    JobTask task;
    long lastWeek;
    ArrowReader recrawl;
    ArrowReader labels;
    ArrowReader duplicates;

    abstract void example() throws Exception;

    VectorSchemaRoot embed(VectorSchemaRoot batch) {
        return ones(embeddingField, batch);
    }

    void send(JobTask sent) {
        task = sent;
    }

    void use(VectorSchemaRoot batch) {
        batch.contentToTSVString();
    }

    private VectorSchemaRoot ones(Field field, VectorSchemaRoot batch) {
        BigIntVector values = new BigIntVector(field, session.allocator());
        IntStream.range(0, batch.getRowCount()).forEach(row -> values.setSafe(row, 1));
        values.setValueCount(batch.getRowCount());
        return VectorSchemaRoot.of(values);
    }

    /** A fragment that reads the computed columns finds them filled. The others find the job that fills the first one staged in part. */
    private void prepare(boolean filled) {
        table = session.importTable(location, "corpus.lance", ImportOptions.defaults()).table();
        scan = table.latest().scan();
        recrawl = scan.read();
        labels = scan.select("id", "lang").read();
        duplicates = scan.select("id").limit(1).read();
        job = table.job("embed-v2").reads("text").writes(embeddingField).begin();
        embed = job;
        JobTask first = job.pending().findFirst().orElseThrow();
        job.stage(first.run(session, function));
        if (filled) {
            job.run(function);
            lastWeek = table.publish(job).version();
            Job scores = table.job("score").reads("text").writes(scoreField).begin();
            scores.run(scorer);
            table.publish(scores);
        }
    }

    static void run(String name, boolean filled, Example example) throws IOException {
        try (Session session = example.session;
                Session worker = example.workerSession) {
            example.prepare(filled);
            example.example();
            for (ArrowReader given : List.of(example.recrawl, example.labels, example.duplicates)) {
                given.close();
            }
            VerifyReport report = example.table.verify();
            if (!report.isSound()) {
                throw new IllegalStateException(report.toString());
            }
        } catch (Exception e) {
            throw new AssertionError(name, e);
        }
        Path done = Files.createTempDirectory(Path.of("."), "done");
        for (String made : List.of("corpus", "docs", "docs.lance")) {
            if (Files.exists(Path.of(made))) {
                Files.move(Path.of(made), done.resolve(made));
            }
        }
        System.out.println(name);
    }

    public static void main(String[] ignored) throws IOException {
        // FRAGMENTS
    }
}
