package io.github.flinkworkday.connector.response;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.row.Misfit;
import io.github.flinkworkday.connector.row.PackedRow;
import io.github.flinkworkday.connector.row.RowLayout;
import io.github.flinkworkday.connector.row.SeparateFields;
import io.github.flinkworkday.connector.row.cell.Bytes;
import io.github.flinkworkday.connector.row.cell.KeyedHash;
import io.github.flinkworkday.connector.row.packing.Entries;
import io.github.flinkworkday.connector.row.packing.RowPacker;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Cursor;
import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.WindowRequest;
import io.github.flinkworkday.connector.update.WindowResult;
import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

/**
 * The rows of one response. They are decoded, checked and spooled as they arrive, and can be read
 * only once the document has proved whole. So nothing of a bad response is emitted, and hashed or
 * undeclared values never reach the disk.
 */
@Internal
public final class SpooledResponse implements AutoCloseable {
    /** Of the secret that the rows are hashed with, or empty. */
    public final String secretFingerprint;

    private final ReportTable table;
    private final WindowRequest request;
    private final ReportRow origin;
    private final Spool spool;
    private final DuplicateFinder duplicates;
    private final Bytes identity = new Bytes();
    private final RowPacker packer;
    private final List<BadRow> badRows = new ArrayList<>();
    private BitSet superseded = new BitSet();
    private int spooled;
    private int position;
    private long rows;
    private long undatedRows;
    private long least = Long.MAX_VALUE;
    private long greatest = Long.MIN_VALUE;
    private long checksum;

    public SpooledResponse(
            ReportTable table,
            WindowRequest request,
            long update,
            long fetchedAtMillis,
            SeparateFields separate) {
        this.table = table;
        this.request = request;
        this.origin =
                ReportRow.origin(
                        update,
                        request.covered,
                        request.kept,
                        fetchedAtMillis,
                        table.layout.fingerprint());
        this.spool = new Spool(table.spoolDirectory);
        this.duplicates = new DuplicateFinder(table.spoolDirectory);
        String secret = table.hashSecret == null ? null : table.hashSecret.resolve();
        this.secretFingerprint = secret == null ? "" : KeyedHash.fingerprint(secret);
        this.packer = new RowPacker(table.layout, secret, separate, this::add);
        packer.fillPartitionColumns(request.partition);
        if (table.mostBadRows != null) {
            packer.setAside(this::setAside);
        }
    }

    public Entries entries() {
        return packer;
    }

    /** Called once all entries are in, and have proved whole. */
    public void finish() {
        try (duplicates) {
            superseded = duplicates.findSuperseded();
        }
        spool.rewind();
        if (duplicates.conflict() >= 0 && !table.lastDuplicateWins) {
            throw conflictAt(duplicates.conflict());
        }
    }

    public WindowResult result() {
        return new WindowResult(rows, undatedRows, new Range(least, greatest), checksum);
    }

    public Set<String> caseVariants() {
        return packer.caseVariants();
    }

    public FieldTree fields() {
        return packer.fields();
    }

    public List<BadRow> badRows() {
        return badRows;
    }

    /** The next row in the response's order, or null after the last. */
    @Nullable
    public ReportRow next() {
        while (position < spooled) {
            ReportRow row = read();
            if (!superseded.get(position++)) {
                return row;
            }
        }
        return null;
    }

    public int rowsLeft() {
        return spooled - position;
    }

    @Override
    public void close() {
        spool.close();
        duplicates.close();
    }

    private void add(PackedRow row) {
        long cursor = row.cursorOr(Range.NO_VALUE);
        boolean dated = cursor != Range.NO_VALUE;
        if (!belongsToWindow(row, cursor)) {
            return;
        }
        if (dated) {
            least = Math.min(least, cursor);
            greatest = Math.max(greatest, cursor);
        } else if (table.layout.cursor != null) {
            undatedRows++;
        }
        long rowHash = row.hash();
        checksum += rowHash;
        if (!dated && !request.keepsUndated) {
            return;
        }
        rows++;
        if (request.emitsRows) {
            write(
                    row,
                    rowHash,
                    cursor,
                    !dated || request.covered.contains(cursor)
                            ? ReportRow.Kind.ROW
                            : ReportRow.Kind.WAITING);
        }
    }

    private void setAside(PackedRow row, Misfit misfit) {
        String column = table.layout.cursor;
        long cursor =
                column == null || misfit.spoils(column)
                        ? Range.NO_VALUE
                        : row.cursorOr(Range.NO_VALUE);
        if (belongsToWindow(row, cursor) && request.emitsRows) {
            Point point =
                    cursor == Range.NO_VALUE ? null : table.shape.cursor().timeline.point(cursor);
            badRows.add(new BadRow(row, misfit, table.layout, point, request.partition));
            BadRows.requireFewEnough(badRows, table);
        }
    }

    /** False for a row that another window keeps. One that was not even asked for is an error. */
    private boolean belongsToWindow(PackedRow row, long cursor) {
        if (cursor == Range.NO_VALUE) {
            return true;
        }
        if (!request.asked.contains(cursor)) {
            throw table.protocol.withOwnRemedy(outsideWindow(row, cursor));
        }
        return request.kept.contains(cursor);
    }

    private void write(PackedRow row, long rowHash, long cursor, ReportRow.Kind kind) {
        identity.clear();
        row.appendKey(identity);
        int keyLength = identity.length();
        if (keyLength > 0) {
            row.appendSequence(identity);
            duplicates.add(identity, rowHash);
        }
        byte[] bytes =
                origin.with(kind, cursor, identity, keyLength, row.bytes(), row.length()).bytes;
        spool.append(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes);
        spooled++;
    }

    private ReportRow read() {
        byte[] bytes = new byte[spool.next(Integer.BYTES).getInt()];
        spool.next(bytes.length).get(bytes);
        return new ReportRow(bytes);
    }

    private WorkdayException outsideWindow(PackedRow row, long value) {
        Cursor cursor = table.shape.cursor();
        String column = table.shape.cursorColumn().orElseThrow();
        return Errors.report(
                        "The report was asked for %s, but returned a row%s whose %s is %s. It seems to ignore %s, or to filter another field by them%s.",
                        request.label,
                        table.layout.key.isEmpty() ? "" : " (" + row.describeKey() + ")",
                        column,
                        cursor.timeline.point(value).toPrompt(cursor.timeline.zone),
                        cursor.describePrompts(),
                        cursor.timeline.timestampCursor && !cursor.isInQuery()
                                ? ", or else 'cursor.prompt-type' or 'time-zone' is wrong"
                                : "")
                .inColumn(column)
                .withRemedy(Remedy.CHECK_CURSOR_PROMPTS);
    }

    private WorkdayException conflictAt(int conflict) {
        for (int skipped = 0; skipped < conflict; skipped++) {
            read();
        }
        return duplicateKey(read(), table.layout);
    }

    /** For a row that differs from another of its key and sequence value. */
    public static WorkdayException duplicateKey(ReportRow duplicate, RowLayout layout) {
        byte[] row = duplicate.copyOfRow();
        return Errors.data(
                        "The report has different rows with the key %s%s, so that key does not identify a row.",
                        new PackedRow(layout).pointTo(row, row.length).describeKey(),
                        layout.sequence.isEmpty()
                                ? ""
                                : " and the same " + String.join(", ", layout.sequence))
                .withRemedy(Remedy.EXTEND_KEY);
    }
}
