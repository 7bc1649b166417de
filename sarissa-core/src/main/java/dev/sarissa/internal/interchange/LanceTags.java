package dev.sarissa.internal.interchange;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.CorruptTableException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NotFoundException;
import dev.sarissa.spi.ObjectPaths;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.types.NearNames;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The tags of a Lance dataset, each a small JSON file. Lance's cleanup keeps the versions that they name. */
record LanceTags(ObjectStore dataset) {
    private static final String DIRECTORY = "_refs/tags";
    private static final String EXTENSION = ".json";
    private static final int SUGGESTIONS_MAX = 1000;

    /**
     * What a tag names.
     *
     * @param branch empty on the main line
     */
    record Target(String branch, long version) {}

    Target read(String name) {
        Optional<byte[]> found = name.contains("/") ? Optional.empty() : dataset.read(path(name));
        byte[] content = found.orElseThrow(() -> noTag(name));
        try {
            JsonNode tag = new ObjectMapper().readTree(content);
            JsonNode version = tag.path("version");
            if (!version.isIntegralNumber() || !version.canConvertToLong() || version.longValue() < 0) {
                throw new IOException("It names no version");
            }
            if (tag.hasNonNull("branch") && !tag.path("branch").isTextual()) {
                throw new IOException("It names no branch");
            }
            // A branch is a directory of the dataset, and must not lead out of it.
            String branch = tag.path("branch").asText("");
            return new Target(branch.isEmpty() ? branch : ObjectPaths.object(branch), version.longValue());
        } catch (IOException | InvalidInputException e) {
            throw new CorruptTableException(
                    "The Lance tag %s/%s is damaged. Give the version by its number."
                            .formatted(dataset.location(), path(name)),
                    e);
        }
    }

    private NotFoundException noTag(String name) {
        try (Stream<String> files = dataset.list(DIRECTORY)) {
            List<String> names = files.filter(file -> file.endsWith(EXTENSION))
                    .map(file -> file.substring(0, file.length() - EXTENSION.length()))
                    .limit(SUGGESTIONS_MAX)
                    .toList();
            return new NotFoundException("The Lance dataset at %s has no tag '%s'.%s"
                    .formatted(dataset.location(), name, NearNames.suggest(name, names)));
        }
    }

    void create(String name, Target target, long manifestBytes) {
        ObjectNode tag = JsonNodeFactory.instance
                .objectNode()
                .put("branch", target.branch().isEmpty() ? null : target.branch())
                .put("version", target.version())
                .put("manifestSize", manifestBytes);
        dataset.put(path(name), tag.toString().getBytes(UTF_8));
    }

    void delete(String name) {
        dataset.delete(List.of(path(name)));
    }

    private static String path(String name) {
        return DIRECTORY + "/" + name + EXTENSION;
    }
}
