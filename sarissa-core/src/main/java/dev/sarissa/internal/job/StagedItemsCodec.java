package dev.sarissa.internal.job;

import dev.sarissa.internal.metadata.FileCodec;
import dev.sarissa.internal.metadata.model.RowError;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ReadFields;
import dev.sarissa.internal.metadata.tree.EntryCodec;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a job with this many inputs and outputs has staged. It refuses items that were made for other columns. */
record StagedItemsCodec(int inputs, int outputs) implements EntryCodec<List<StagedItem>> {
    private static final int COUNT = FileCodec.FIRST_FREE_COLUMN;
    private static final int READ_STAMPS = COUNT + 1;
    private static final int FIRST_ROW = COUNT + 2;

    /** Each item's kind, and what only that kind has. Format 1 lacks it, and has only files. */
    private static final int KINDS = COUNT + 3;

    /** The tagged fields of the read stamps, which format 1 lacks too. */
    private static final int READ_FIELDS = COUNT + 4;

    private static final int FILE = 0;
    private static final int COMPARED_FILE = 1;
    private static final int FAILURE = 2;
    private static final int FINDING = 3;
    private static final List<Finding.Kind> FINDING_KINDS = List.of(Finding.Kind.values());

    @Override
    public void write(List<StagedItem> items, BlockWriter out) {
        out.column(COUNT).list(items, item -> {
            FileCodec.writeRows(item.rows(), out);
            Encoder own = out.column(KINDS);
            if (item instanceof StagedFile file) {
                own.number(file.unchanged().isEmpty() ? FILE : COMPARED_FILE);
                FileCodec.writeWritten(file.content(), out);
                out.column(FIRST_ROW).number(file.firstRow());
                file.unchanged().forEach(rows -> FileCodec.writeRows(rows, out));
            } else if (item instanceof StagedFailure failure) {
                failure.error().write(own.number(FAILURE));
            } else if (item instanceof Finding finding) {
                own.number(FINDING)
                        .number(FINDING_KINDS.indexOf(finding.kind()))
                        .number(finding.fieldId())
                        .number(finding.revision())
                        .number(finding.epoch())
                        .list(
                                finding.watched().entrySet(),
                                read -> own.number(read.getKey()).number(read.getValue()));
            }
            if (item instanceof Attempt attempt) {
                out.shared(READ_FIELDS, attempt.readStamps().fields(), (to, fields) -> to.bytes(fields.toByteArray()));
                out.shared(READ_STAMPS, attempt.readStamps(), (to, readStamps) -> readStamps.write(to));
            }
        });
    }

    @Override
    public List<StagedItem> read(BlockReader in) {
        return in.column(COUNT).list(() -> {
            RowSet rows = FileCodec.readRows(in);
            int kind = in.hasMore(KINDS) ? in.column(KINDS).count() : FILE;
            return switch (kind) {
                case FILE, COMPARED_FILE -> readFile(rows, kind == COMPARED_FILE, in);
                case FAILURE -> new StagedFailure(rows, RowError.read(in.column(KINDS)), readStamps(in));
                case FINDING -> readFinding(rows, in.column(KINDS));
                default -> throw new MalformedException("it holds an item of the unknown kind " + kind);
            };
        });
    }

    private StagedFile readFile(RowSet rows, boolean compared, BlockReader in) {
        WrittenFile content = FileCodec.readWritten(in);
        long firstRow = in.column(FIRST_ROW).number();
        if (firstRow < 0 || firstRow > (long) content.file().rows() - rows.count()) {
            throw new MalformedException("the file %s does not fit its receipt"
                    .formatted(content.file().path()));
        }
        if (content.bounds().size() < outputs) {
            throw otherColumns();
        }
        List<RowSet> unchanged = Stream.generate(() -> FileCodec.readRows(in))
                .limit(compared ? outputs : 0)
                .toList();
        return new StagedFile(rows, content, (int) firstRow, readStamps(in), unchanged);
    }

    private ReadStamps readStamps(BlockReader in) {
        ReadFields fields = in.hasMore(READ_FIELDS)
                ? in.shared(READ_FIELDS, from -> from.tagged(ReadFields.parser()))
                : ReadFields.getDefaultInstance();
        ReadStamps readStamps = in.shared(READ_STAMPS, from -> ReadStamps.read(from, fields));
        if (!readStamps.fits(inputs, outputs)) {
            throw otherColumns();
        }
        return readStamps;
    }

    private static MalformedException otherColumns() {
        return new MalformedException("it holds a file with other columns than its job's");
    }

    private static Finding readFinding(RowSet rows, Decoder in) {
        Finding.Kind kind = in.oneOf(FINDING_KINDS);
        int fieldId = in.count();
        long revision = in.number();
        long epoch = in.number();
        Map<Integer, Long> watched = new TreeMap<>();
        in.list(() -> Map.entry(in.count(), in.number())).forEach(read -> watched.put(read.getKey(), read.getValue()));
        return new Finding(kind, fieldId, revision, rows, epoch, watched);
    }

    @Override
    public int weight(List<StagedItem> items) {
        return items.stream()
                .mapToInt(item -> 5 + FileCodec.weight(item.rows()) + ownWeight(item))
                .sum();
    }

    private static int ownWeight(StagedItem item) {
        if (item instanceof StagedFile file) {
            return FileCodec.weight(file.content())
                    + file.unchanged().stream().mapToInt(FileCodec::weight).sum();
        }
        return item instanceof StagedFailure failure ? failure.error().weight() : 16;
    }
}
