package io.github.flinkworkday.connector;

import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;

import javax.annotation.Nullable;

import java.util.Map;
import java.util.Objects;

import static java.util.Objects.requireNonNull;

/**
 * An upsert or a delete of one record. A delete carries the record's last values; a column that has
 * been added or retyped since may be null.
 */
@PublicEvolving
public final class Change<T> {
    @Nullable private T record;
    private boolean delete;

    /** For Flink's serializer. */
    @Internal
    public Change() {}

    public Change(T record, boolean delete) {
        this.record = record;
        this.delete = delete;
    }

    public T getRecord() {
        return requireNonNull(record);
    }

    public boolean isDelete() {
        return delete;
    }

    @SuppressWarnings("unchecked")
    static <T> TypeInformation<Change<T>> typeOf(TypeInformation<T> recordType) {
        return Types.POJO(
                (Class<Change<T>>) (Class<?>) Change.class,
                Map.of("record", recordType, "delete", Types.BOOLEAN));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Change
                && ((Change<?>) other).delete == delete
                && Objects.equals(((Change<?>) other).record, record);
    }

    @Override
    public int hashCode() {
        return Objects.hash(record, delete);
    }

    @Override
    public String toString() {
        return (delete ? "-" : "+") + record;
    }
}
