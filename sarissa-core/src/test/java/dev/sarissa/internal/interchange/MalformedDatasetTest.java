package dev.sarissa.internal.interchange;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.DeletionFile;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceFragment;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceManifest;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.internal.storage.object.Bitmaps;
import dev.sarissa.internal.storage.object.MalformedException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class MalformedDatasetTest {
    private final MemoryStore store = new MemoryStore("memory://dataset");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'version': 18446744073709551618}",
                "{'version': -1}",
                "{'version': 2, 'branch': ['trial']}",
                "{'version': 2, 'branch': '../../other'}"
            })
    void aTagNamesARealVersionWithinItsDataset(String json) {
        store.put("_refs/tags/t.json", json.replace('\'', '"').getBytes(StandardCharsets.UTF_8));

        assertThatThrownBy(() -> new LanceTags(store).read("t"))
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContaining("t.json");
    }

    @Test
    void everyFieldHasAParentAndItsOwnId() {
        assertThat(schemaWith(1, FieldTree.NO_PARENT).arrow().getFields()).hasSize(2);

        assertThatThrownBy(() -> schemaWith(0, FieldTree.NO_PARENT)).isInstanceOf(MalformedException.class);
        assertThatThrownBy(() -> schemaWith(1, 5)).isInstanceOf(MalformedException.class);
        assertThatThrownBy(() -> schemaWith(1, 1)).isInstanceOf(MalformedException.class);
    }

    private static ImportedSchema schemaWith(int id, int parentId) {
        List<FieldTree> fields = List.of(
                new FieldTree(0, FieldTree.NO_PARENT, "a", "int64", true, Map.of(), List.of()),
                new FieldTree(id, parentId, "b", "int64", true, Map.of(), List.of()));
        return new ImportedSchema(
                LanceManifest.newBuilder()
                        .addAllFields(fields.stream().map(FieldTree::toMessage).toList())
                        .build(),
                List.of());
    }

    @Test
    void deletionsOfTheWrongTypeAreNotTakenForAbsent() throws IOException {
        LanceFragment damaged = LanceFragment.parseFrom(Stock.number(LanceFragment.DELETIONS_FIELD_NUMBER, 1));
        store.put(
                ManifestFile.path(1, false),
                ManifestFile.seal(
                        LanceManifest.newBuilder().addFragments(damaged).build().toByteString()));

        assertThatThrownBy(() ->
                        ManifestFile.latest(store).orElseThrow().fragments().next())
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContaining("its field 3 has the wrong type");
    }

    @Test
    void deletedRowsAreInOrder() {
        DeletionFile file =
                DeletionFile.newBuilder().setIsBitmap(true).setRows(2).build();
        LanceFragment fragment =
                LanceFragment.newBuilder().setRows(10).setDeletions(file).build();
        byte[] bytes = Bitmaps.toBytes(RoaringBitmap.bitmapOf(3, 5));
        bytes[bytes.length - 2 * Short.BYTES] = 99;
        store.put(DeletionFiles.name(0, file), bytes);

        assertThatThrownBy(() -> DeletionFiles.read(store, fragment, file))
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContaining(DeletionFiles.name(0, file));
    }
}
