package dev.sarissa.cli.internal.corpus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.CompactionReport;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.testing.Service;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class TenWritersTest implements TenWriters.Listener {
    private final Corpus corpus = new Corpus(Passages.ofManual());
    private final List<CompactionReport> compactions = new ArrayList<>();

    @Override
    public void compacted(CompactionReport report) {
        compactions.add(report);
    }

    @Test
    void fillsTenColumnsThroughACompactionOnALocalDisk(@TempDir Path directory) throws IOException {
        TenWriters writers = new TenWriters(corpus, SessionOptions.defaults(), this);
        try (Session session = Session.create()) {
            Table table = fillAndCheck(writers, session, directory.resolve("t").toString(), 1000);

            table.delete("id = 999");
            assertThatThrownBy(() -> writers.check(table, 1000)).hasMessageContaining("lost or gained rows");
            table.update(table.latest().scan().select("image").where("id = 7"), List.of("patches"), images -> {
                VectorSchemaRoot patches = Corpus.compute(CorpusColumn.PATCHES, images, session.allocator());
                ListVector vectors = (ListVector) ((ListVector) patches.getVector(0)).getDataVector();
                ((Float4Vector) vectors.getDataVector()).set(100, 9);
                return patches;
            });
            assertThatThrownBy(() -> writers.check(table, 999)).hasMessage("Column 'patches' is wrong in row 7.");
        }
    }

    @Test
    void fillsTenColumnsThroughACompactionOnS3() throws IOException {
        try (Service s3 = new Service("s3proxy")) {
            SessionOptions options = SessionOptions.defaults()
                    .withProperty("s3.endpoint", "http://127.0.0.1:" + s3.port())
                    .withProperty("s3.region", "us-east-1")
                    .withProperty("s3.access-key-id", Service.USER)
                    .withProperty("s3.secret-access-key", Service.SECRET);
            try (Session session = Session.create(options)) {
                fillAndCheck(new TenWriters(corpus, options, this), session, "s3://tables/t", 200);
            }
        }
    }

    private Table fillAndCheck(TenWriters writers, Session session, String location, int rows) throws IOException {
        Table table = writers.load(session, location, rows);
        long fragments = table.latest().fragmentCount();

        assertThat(writers.fill(table)).isEqualTo(10L * rows);

        writers.check(table, rows);
        assertThat(compactions).extracting(CompactionReport::fragmentsRemoved).containsExactly(fragments);
        assertThat(table.jobs()).isEmpty();
        assertThat(table.verify().problems()).isEmpty();
        return table;
    }
}
