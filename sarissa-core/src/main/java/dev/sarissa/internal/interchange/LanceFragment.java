package dev.sarissa.internal.interchange;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A fragment as a Lance manifest lists it. Its rows include the deleted ones. */
record LanceFragment(
        long id, long rows, List<File> files, @Nullable Deletions deletions) {
    /** Stands for the base of a file that lies in the dataset itself. */
    static final long NO_BASE = -1;

    private static final int ID = 1;
    private static final int FILES = 2;
    private static final int DELETIONS = 3;
    private static final int ROWS = 4;

    static LanceFragment read(MessageReader in) {
        long id = 0;
        long rows = 0;
        List<File> files = new ArrayList<>(1);
        Deletions deletions = null;
        for (int field = in.next(); field != 0; field = in.next()) {
            switch (field) {
                case ID -> id = in.number();
                case FILES -> files.add(File.read(in.message()));
                case DELETIONS -> deletions = Deletions.read(in.message());
                case ROWS -> rows = in.number();
                default -> {}
            }
        }
        return new LanceFragment(id, rows, files, deletions);
    }

    LanceFragment withRows(long count) {
        return new LanceFragment(id, count, files, deletions);
    }

    /** Whether it has files in the format that came before 2.0, which only Lance's own scanner reads. */
    boolean isLegacy() {
        return files.stream()
                .anyMatch(
                        file -> file.contents().major() == 0 && file.contents().minor() < 3);
    }

    MessageWriter write() {
        MessageWriter out = new MessageWriter().number(ID, id);
        files.forEach(file -> out.message(FILES, file.write()));
        if (deletions != null) {
            out.message(DELETIONS, deletions.write());
        }
        return out.number(ROWS, rows);
    }

    /**
     * Which fields a data file holds.
     *
     * @param fieldIds may include dropped fields, and negative ids for those that a later file replaced
     * @param columns the physical column of each field, or -1 for a parent that has none
     */
    record Contents(int major, int minor, List<Integer> fieldIds, List<Integer> columns) {}

    /**
     * A data file.
     *
     * @param bytes 0 if its writer did not record it
     */
    record File(String path, long baseId, long bytes, Contents contents) {
        private static final int PATH = 1;
        private static final int FIELD_IDS = 2;
        private static final int COLUMNS = 3;
        private static final int MAJOR = 4;
        private static final int MINOR = 5;
        private static final int BYTES = 6;
        private static final int BASE_ID = 7;

        static File read(MessageReader in) {
            String path = "";
            long baseId = NO_BASE;
            long bytes = 0;
            int major = 0;
            int minor = 0;
            List<Integer> fieldIds = new ArrayList<>();
            List<Integer> columns = new ArrayList<>();
            for (int field = in.next(); field != 0; field = in.next()) {
                switch (field) {
                    case PATH -> path = in.text();
                    case FIELD_IDS -> in.addTo(fieldIds);
                    case COLUMNS -> in.addTo(columns);
                    case MAJOR -> major = (int) in.number();
                    case MINOR -> minor = (int) in.number();
                    case BYTES -> bytes = in.number();
                    case BASE_ID -> baseId = in.number();
                    default -> {}
                }
            }
            return new File(path, baseId, bytes, new Contents(major, minor, fieldIds, columns));
        }

        MessageWriter write() {
            MessageWriter out = new MessageWriter()
                    .text(PATH, path)
                    .numbers(FIELD_IDS, contents.fieldIds())
                    .numbers(COLUMNS, contents.columns())
                    .number(MAJOR, contents.major())
                    .number(MINOR, contents.minor())
                    .number(BYTES, bytes);
            return baseId == NO_BASE ? out : out.number(BASE_ID, baseId);
        }
    }

    /**
     * A file of deleted row offsets.
     *
     * @param rows 0 if its writer did not record it
     */
    record Deletions(boolean isBitmap, long readVersion, long id, long rows, long baseId) {
        static final String DIRECTORY = "_deletions";

        private static final int IS_BITMAP = 1;
        private static final int READ_VERSION = 2;
        private static final int FILE_ID = 3;
        private static final int DELETED_ROWS = 4;
        private static final int BASE_ID = 7;

        static Deletions read(MessageReader in) {
            boolean isBitmap = false;
            long readVersion = 0;
            long id = 0;
            long rows = 0;
            long baseId = NO_BASE;
            for (int field = in.next(); field != 0; field = in.next()) {
                switch (field) {
                    case IS_BITMAP -> isBitmap = in.number() != 0;
                    case READ_VERSION -> readVersion = in.number();
                    case FILE_ID -> id = in.number();
                    case DELETED_ROWS -> rows = in.number();
                    case BASE_ID -> baseId = in.number();
                    default -> {}
                }
            }
            return new Deletions(isBitmap, readVersion, id, rows, baseId);
        }

        MessageWriter write() {
            MessageWriter out = new MessageWriter()
                    .number(IS_BITMAP, isBitmap ? 1 : 0)
                    .number(READ_VERSION, readVersion)
                    .number(FILE_ID, id)
                    .number(DELETED_ROWS, rows);
            return baseId == NO_BASE ? out : out.number(BASE_ID, baseId);
        }

        String name(long fragmentId) {
            return fragmentId + "-" + Long.toUnsignedString(readVersion) + "-" + Long.toUnsignedString(id)
                    + (isBitmap ? ".bin" : ".arrow");
        }
    }
}
