package dev.sarissa.internal.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.fuzz.Fuzz;
import dev.sarissa.fuzz.SampleTable;
import dev.sarissa.internal.metadata.RootId;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ReadFields;
import dev.sarissa.internal.metadata.tree.NodeStore;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectKind;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class JobFuzzTest {
    @Test
    void definitions() {
        Fuzz.run(1500, mutator -> {
            JobDefinition job = mutator.pick(SampleTable.objects(ObjectKind.JOB))
                    .edited(mutator)
                    .open(JobDefinition::read);
            JobDefinition again =
                    JobDefinition.read(new Decoder(job.write(new Encoder()).toByteArray()));
            assertThat(parts(again)).isEqualTo(parts(job));
            assertThat(job.upstreamInputs()).allMatch(link -> link.input() < job.inputCount());
        });
    }

    private static List<Object> parts(JobDefinition job) {
        return List.of(
                job.id(),
                job.name(),
                job.generation(),
                job.description(),
                job.recompute(),
                job.start(),
                job.nonce(),
                job.inputs().columns(),
                job.outputs().columns(),
                job.upstreamInputs());
    }

    @Test
    void receipts() throws Exception {
        MetadataStore objects = SampleTable.storage().objects();
        Map<String, NodeStore<List<StagedItem>>> nodesByJob = new HashMap<>();
        for (SampleTable.Stored stored : SampleTable.objects(ObjectKind.JOB)) {
            JobDefinition job = stored.open(JobDefinition::read);
            nodesByJob.put(
                    job.id().toString(),
                    new NodeStore<>(objects, new StagedItemsCodec(job.inputCount(), job.outputCount())));
        }
        Fuzz.run(1500, mutator -> {
            SampleTable.Stored receipt = mutator.pick(SampleTable.objects(ObjectKind.RECEIPT));
            NodeStore<List<StagedItem>> nodes = nodesByJob.get(
                    Path.of(receipt.path()).getParent().getFileName().toString());
            receipt.fuzz(mutator, in -> Tree.readInline(nodes, in), Tree::writeInline);
        });
    }

    /** A name is read as the pin that it spells, or is passed over. */
    @Test
    void pins() {
        RootId read = new RootId(70_000, 999_999_999_999_999_999L);
        List<String> names = List.of(Pin.marker(read), "pin-3-0-70000-999999999999999999");
        assertThat(names)
                .allMatch(name -> Pin.parse(name).orElseThrow().readRoot().equals(read));
        Fuzz.run(1000, mutator -> {
            String name =
                    mutator.edit(mutator.pick(names), List.of("pin", "-", "007", "\u0663", "9999999999999999999", "/"));
            Pin.parse(name)
                    .ifPresent(pin -> assertThat(name.replaceAll("-0+(?=\\d)", "-"))
                            .isIn(
                                    Pin.marker(pin.readRoot()),
                                    Pin.marker(pin.scopeRoot())
                                            + Pin.marker(pin.readRoot()).substring("pin".length())));
        });
    }

    @Test
    void taskTokens() {
        ReadStamps readStamps = new ReadStamps(
                300,
                1,
                List.of(0L, 17L, 4L),
                List.of(0L, -5L),
                ReadFields.newBuilder().addAbsent(2).setNextFieldId(7).build());
        TaskToken sound =
                new TaskToken(0x1234_5678_9abcL, 70_000, readStamps, RoaringBitmap.bitmapOf(0, 1, 2, 9, 70_000));
        assertThat(TaskToken.parse(sound.text())).isEqualTo(sound);
        Fuzz.run(2000, mutator -> {
            String text = mutator.oneIn(5)
                    ? new String(mutator.edit(sound.text().getBytes(UTF_8)), UTF_8)
                    : Base64.getUrlEncoder()
                            .encodeToString(mutator.edit(Base64.getUrlDecoder().decode(sound.text())));
            TaskToken token = Fuzz.parse(text.length(), () -> TaskToken.parse(text));
            assertThat(TaskToken.parse(token.text()).equals(token)).isTrue();
        });
    }
}
