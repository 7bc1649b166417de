package dev.sarissa.internal.interchange;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.DiscardUnknownFieldsParser;
import com.google.protobuf.ExtensionRegistryLite;
import com.google.protobuf.MessageOrBuilder;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.WireFormat;
import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.file.lance.decode.FileFooter;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.IndexSection;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceFragment;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceIndex;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceManifest;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.runtime.Pull;
import dev.sarissa.spi.ObjectStore;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The file of one version of a Lance dataset. It holds messages, each after its 32-bit length, and ends with the
 * position of the manifest, two 16-bit version numbers and the letters LANC. It is read in pieces, however large.
 */
record ManifestFile(ObjectStore store, String path, long version, long bytes) {
    static final String DIRECTORY = "_versions";
    private static final String EXTENSION = ".manifest";
    private static final Pattern NAME = Pattern.compile("(\\d{1,18}|18\\d{18})\\.manifest");
    private static final int INVERTED_DIGITS = 20;
    private static final int TRAILER_BYTES = 16;
    private static final short MINOR_VERSION = 2;
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int PRELUDE_BYTES_MAX = 1 << 30;

    /** What precedes each fragment: its field's number, and the wire type of a message. */
    private static final int FRAGMENT_TAG =
            LanceManifest.FRAGMENTS_FIELD_NUMBER << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;

    /** Work that may find the manifest malformed. */
    interface Parse<T> {
        T run() throws IOException;
    }

    static Optional<ManifestFile> latest(ObjectStore store) {
        try (Stream<String> names = store.list(DIRECTORY)) {
            return names.filter(name -> NAME.matcher(name).matches())
                    .map(ManifestFile::version)
                    .max(Comparator.naturalOrder())
                    .flatMap(version -> find(store, version));
        }
    }

    static Optional<ManifestFile> find(ObjectStore store, long version) {
        for (String path : List.of(path(version, true), path(version, false))) {
            OptionalLong size = store.size(path);
            if (size.isPresent()) {
                return Optional.of(new ManifestFile(store, path, version, size.getAsLong()));
            }
        }
        return Optional.empty();
    }

    /** A dataset names all its manifests by their versions, or all by 2^64 - 1 less those, so the latest lists first. */
    static String path(long version, boolean inverted) {
        return DIRECTORY + "/" + Long.toUnsignedString(inverted ? ~version : version) + EXTENSION;
    }

    private static long version(String name) {
        int digits = name.length() - EXTENSION.length();
        return digits == INVERTED_DIGITS
                ? ~new BigInteger(name.substring(0, digits)).longValue()
                : Long.parseLong(name, 0, digits, 10);
    }

    boolean isInverted() {
        return path.equals(path(version, true));
    }

    /** The bytes of a file that holds this manifest alone. */
    static byte[] seal(ByteString manifest) {
        return seal(new byte[0], manifest);
    }

    /** The bytes of a file in which a manifest follows other bytes. */
    static byte[] seal(byte[] prelude, ByteString manifest) {
        ByteBuffer file = ByteBuffer.allocate(prelude.length + Integer.BYTES + manifest.size() + TRAILER_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN);
        manifest.copyTo(file.put(prelude).putInt(manifest.size()));
        return file.putLong(prelude.length)
                .putShort((short) 0)
                .putShort(MINOR_VERSION)
                .putInt(FileFooter.MAGIC)
                .array();
    }

    /** All that the manifest says but its fragments, which are too many to hold. */
    LanceManifest manifest() {
        return parsing(() -> {
            CodedInputStream in = message(manifestPosition());
            UnknownFieldSet.Builder rest = UnknownFieldSet.newBuilder();
            for (int tag = nextTag(in); tag != 0; tag = nextTag(in)) {
                if (!(tag == FRAGMENT_TAG ? in.skipField(tag) : rest.mergeFieldFrom(tag, in))) {
                    throw new MalformedException("it does not parse");
                }
            }
            LanceManifest manifest = LanceManifest.parseFrom(rest.build().toByteString());
            checkTypes(List.of(manifest));
            checkTypes(manifest.getFieldsList());
            checkTypes(manifest.getBasesList());
            return manifest;
        });
    }

    /** All that comes before the manifest. */
    byte[] prelude() {
        return parsing(() -> {
            long length = manifestPosition();
            if (length > PRELUDE_BYTES_MAX) {
                throw new MalformedException("it has %d bytes before its fields".formatted(length));
            }
            return length == 0 ? new byte[0] : read(0, (int) length).array();
        });
    }

    /** The fragments, read as the iterator advances. */
    Iterator<LanceFragment> fragments() {
        CodedInputStream in = parsing(() -> message(manifestPosition()));
        return Pull.iterator(() -> parsing(() -> nextFragment(in)).orElse(null));
    }

    private static Optional<LanceFragment> nextFragment(CodedInputStream in) throws IOException {
        for (int tag = nextTag(in); tag != 0; tag = nextTag(in)) {
            if (tag == FRAGMENT_TAG) {
                LanceFragment fragment =
                        in.readMessage(LanceFragment.parser(), ExtensionRegistryLite.getEmptyRegistry());
                checkTypes(List.of(fragment, fragment.getDeletions()));
                checkTypes(fragment.getFilesList());
                return Optional.of(fragment);
            }
            in.skipField(tag);
        }
        return Optional.empty();
    }

    /** The library's limit of 2 GiB then applies to each field, and not to a manifest. */
    private static int nextTag(CodedInputStream in) throws IOException {
        in.resetSizeCounter();
        return in.readTag();
    }

    /** The library takes a field of the wrong type for an absent one. A damaged fragment could so lose its deletions. */
    private static void checkTypes(List<? extends MessageOrBuilder> messages) {
        for (MessageOrBuilder message : messages) {
            for (int number : message.getUnknownFields().asMap().keySet()) {
                if (message.getDescriptorForType().findFieldByNumber(number) != null) {
                    throw new MalformedException("its field %d has the wrong type".formatted(number));
                }
            }
        }
    }

    Set<String> indexNames(LanceManifest manifest) {
        IndexSection section = manifest.getIndexSection() < 0
                ? IndexSection.getDefaultInstance()
                : parsing(() -> DiscardUnknownFieldsParser.wrap(IndexSection.parser())
                        .parseFrom(message(manifest.getIndexSection())));
        return section.getIndexesList().stream()
                .map(LanceIndex::getName)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    <T> T parsing(Parse<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw damaged(new MalformedException("it does not parse", e));
        } catch (MalformedException e) {
            throw damaged(e);
        }
    }

    private CorruptTableException damaged(MalformedException fault) {
        return new CorruptTableException(
                "The Lance manifest %s/%s is damaged: %s. Restore it, or use another version."
                        .formatted(store.location(), path, fault.getMessage()),
                fault);
    }

    private long manifestPosition() {
        ByteBuffer trailer = read(bytes - TRAILER_BYTES, TRAILER_BYTES);
        if (trailer.getInt(TRAILER_BYTES - Integer.BYTES) != FileFooter.MAGIC) {
            throw new MalformedException("it does not end as a manifest does");
        }
        return trailer.getLong();
    }

    private CodedInputStream message(long position) {
        long length = Integer.toUnsignedLong(read(position, Integer.BYTES).getInt());
        long start = position + Integer.BYTES;
        if (length > bytes - TRAILER_BYTES - start) {
            throw new MalformedException("it ends too early");
        }
        return CodedInputStream.newInstance(new RangeStream(store, path, start, length), BUFFER_BYTES);
    }

    private ByteBuffer read(long offset, int length) {
        if (offset < 0 || offset > bytes - length) {
            throw new MalformedException("it ends too early");
        }
        return ByteBuffer.wrap(store.read(path, offset, length)).order(ByteOrder.LITTLE_ENDIAN);
    }
}
