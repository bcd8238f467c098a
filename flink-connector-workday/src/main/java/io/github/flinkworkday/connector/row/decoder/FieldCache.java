package io.github.flinkworkday.connector.row.decoder;

import io.github.flinkworkday.connector.row.cell.Bytes;
import io.github.flinkworkday.connector.row.packing.Entries;
import io.github.flinkworkday.connector.row.packing.Limits;

import javax.annotation.Nullable;

import java.util.Arrays;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Finds where a field's values go by the bytes of its name, without making a String for each. */
final class FieldCache {
    private static final int SLOT_BITS = 12;
    private static final int SLOTS = 1 << SLOT_BITS;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private final Name[] slots = new Name[SLOTS];
    private int size;

    /** The array must have eight bytes from the offset on, however short the name is. */
    @Nullable
    Entries.Value field(Entries.Fields fields, byte[] utf8, int offset, int length) {
        long mask = length < Long.BYTES ? (1L << Byte.SIZE * length) - 1 : -1;
        long head = Bytes.word(utf8, offset) & mask;
        long tail = Bytes.word(utf8, offset + Math.max(0, length - Long.BYTES)) & mask;
        int slot = (int) ((head * GOLDEN_RATIO + tail) * GOLDEN_RATIO >>> (Long.SIZE - SLOT_BITS));
        for (Name name = slots[slot]; name != null; name = slots[slot]) {
            if (name.head == head && name.tail == tail && name.isRest(utf8, offset, length)) {
                return name.in(fields);
            }
            slot = (slot + 1) % SLOTS;
        }
        Name name = new Name(Arrays.copyOfRange(utf8, offset, offset + length), head, tail);
        if (size < SLOTS / 2) {
            slots[slot] = name;
            size++;
        }
        return name.in(fields);
    }

    /** A name, with its first and last eight bytes, and where it led the last time. */
    private static final class Name {
        final long head;
        final long tail;
        private final byte[] bytes;
        private final int byteCount;
        private final String text;
        @Nullable private Entries.Fields owner;
        @Nullable private Entries.Value value;

        Name(byte[] bytes, long head, long tail) {
            this.head = head;
            this.tail = tail;
            this.bytes = bytes;
            this.byteCount = bytes.length;
            this.text = new String(bytes, UTF_8);
            if (text.length() > Limits.NAME_LENGTH) {
                throw Limits.exceeded();
            }
        }

        /** Whether a name with the same head and tail is this one. */
        boolean isRest(byte[] utf8, int offset, int length) {
            if (length != byteCount) {
                return false;
            }
            for (int at = Long.BYTES; at < length - Long.BYTES; at += Long.BYTES) {
                if (Bytes.word(bytes, at) != Bytes.word(utf8, offset + at)) {
                    return false;
                }
            }
            return true;
        }

        @Nullable
        Entries.Value in(Entries.Fields fields) {
            if (fields != owner) {
                value = fields.field(text);
                owner = fields;
            }
            return value;
        }
    }
}
