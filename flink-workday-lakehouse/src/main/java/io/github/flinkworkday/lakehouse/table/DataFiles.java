package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.mirror.Mirror;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.lakehouse.format.Change;
import io.github.flinkworkday.lakehouse.format.FolderIO;
import io.github.flinkworkday.lakehouse.format.Format;
import io.github.flinkworkday.lakehouse.format.NewFile;
import io.github.flinkworkday.lakehouse.format.StoredFile;
import io.github.flinkworkday.lakehouse.format.TableVersion;

import org.apache.flink.util.FileUtils;

import org.apache.iceberg.Schema;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.Tasks;
import org.apache.iceberg.util.ThreadPools;
import org.apache.parquet.schema.MessageType;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static java.util.stream.Collectors.joining;

/** A table's Parquet files as DuckDB reads and writes them, through a temporary folder. */
final class DataFiles implements AutoCloseable {
    /** DuckDB's name for a row's position, which no column can have. */
    static final String ROW_NUMBER = "file_row_number";

    private static final String DELETED = TableName.OWN_PREFIX + "deleted";
    private static final int FILES_IN_A_QUERY = 64;
    private static final int POSITIONS_IN_A_STATEMENT = 50_000;

    /** DuckDB sets aside the memory for each field's dictionary at once, however few rows come. */
    private static final long ENTRIES_IN_ALL_DICTIONARIES = 400_000;

    private static final long BYTES_IN_ALL_DICTIONARIES = 12 << 20;

    /** As DuckDB has it by default. */
    private static final long ROWS_PER_DICTIONARY_ENTRY = 5;

    private final Mirror mirror;
    private final Format format;
    private final Path folder;
    private final Map<String, Integer> numbers = new HashMap<>();
    private final Map<String, LocalCopy> copies = new ConcurrentHashMap<>();

    DataFiles(Mirror mirror, Format format) throws IOException {
        this.mirror = mirror;
        this.format = format;
        // A local copy of a file may gain columns after it was first read.
        mirror.execute("SET enable_external_file_cache = false");
        this.folder = Files.createTempDirectory("lake");
    }

    /** What stands for a file in {@link RowOrigin#FILE}. */
    int numberOf(StoredFile file) {
        return numbers.computeIfAbsent(file.location(), location -> numbers.size());
    }

    /**
     * Hands over queries that together give these columns of the files' live rows, with their file
     * and position.
     *
     * @param schema has the columns, with the ids that the files know them by
     */
    void scan(
            TableVersion version,
            List<StoredFile> files,
            Schema schema,
            List<Column> columns,
            Consumer<String> queries) {
        for (int first = 0; first < files.size(); first += FILES_IN_A_QUERY) {
            List<StoredFile> some =
                    files.subList(first, Math.min(files.size(), first + FILES_IN_A_QUERY));
            FileIO io = version.storage().io();
            NameMapping names =
                    format.hasFieldIds()
                            ? version.nameMapping()
                            : org.apache.iceberg.mapping.MappingUtil.create(schema);
            Map<String, String> selections = new ConcurrentHashMap<>();
            Tasks.foreach(some)
                    .executeWith(ThreadPools.getWorkerPool())
                    .stopOnFailure()
                    .run(
                            file ->
                                    selections.put(
                                            file.location(),
                                            select(io, file, names, schema, columns)));
            mirror.execute(
                    "CREATE OR REPLACE TEMPORARY TABLE %s (file INTEGER, position BIGINT)"
                            .formatted(DELETED));
            queries.accept(
                    some.stream()
                            .map(
                                    file ->
                                            "SELECT %s AS %s, %s AS %s%s%s"
                                                    .formatted(
                                                            numberOf(file),
                                                            RowOrigin.FILE,
                                                            ROW_NUMBER,
                                                            RowOrigin.POSITION,
                                                            selections.get(file.location()),
                                                            withoutDeleted(file)))
                            .collect(joining(" UNION ALL ")));
        }
    }

    /** Fetches the columns, and gives the rest of a select list, and its source. */
    private String select(
            FileIO io, StoredFile file, NameMapping names, Schema schema, List<Column> columns) {
        try {
            InputFile remote = io.newInputFile(file.location(), file.bytes());
            LocalCopy copy = copyOf(remote, file.location());
            MessageType type = copy.footer.getFileMetaData().getSchema();
            Types.StructType stored =
                    ParquetSchemaUtil.convertAndPrune(
                                    format.hasFieldIds() && ParquetSchemaUtil.hasIds(type)
                                            ? type
                                            : ParquetSchemaUtil.applyNameMapping(type, names))
                            .asStruct();
            Set<String> needed = new HashSet<>();
            StringBuilder values = new StringBuilder();
            for (Column column : columns) {
                Types.NestedField wanted = schema.asStruct().field(column.name());
                Types.NestedField found = stored.field(wanted.fieldId());
                String value =
                        found == null
                                ? "NULL"
                                : Projection.of(
                                        "f." + quote(found.name()), found.type(), wanted.type());
                Optional.ofNullable(found).ifPresent(field -> needed.add(field.name()));
                values.append(
                        ", CAST(%s AS %s) AS %s"
                                .formatted(value, column.nativeType(), quote(column.name())));
            }
            copy.fetch(remote, needed);
            return "%s FROM read_parquet(%s, file_row_number = true, hive_partitioning = false) f"
                    .formatted(values, literal(copy.path.toString()));
        } catch (IOException e) {
            TemporaryFolder.blameIfFull(e);
            throw new UncheckedIOException("Cannot read " + file.location(), e);
        }
    }

    private LocalCopy copyOf(InputFile remote, String location) throws IOException {
        LocalCopy copy = copies.get(location);
        if (copy == null) {
            Optional<Path> local = FolderIO.pathOf(location);
            // Under a plain name, since DuckDB takes brackets and stars in a path for a pattern.
            copy =
                    local.isPresent()
                            ? new LocalCopy(
                                    Files.createSymbolicLink(newPath(), local.get().toRealPath()))
                            : LocalCopy.of(remote, newPath());
            copies.put(location, copy);
        }
        return copy;
    }

    private String withoutDeleted(StoredFile file) {
        long[] deleted = file.deleted();
        for (int first = 0; first < deleted.length; first += POSITIONS_IN_A_STATEMENT) {
            mirror.execute(
                    "INSERT INTO %s SELECT %s, unnest(CAST('%s' AS BIGINT[]))"
                            .formatted(
                                    DELETED,
                                    numberOf(file),
                                    Arrays.toString(
                                            Arrays.copyOfRange(
                                                    deleted,
                                                    first,
                                                    Math.min(
                                                            deleted.length,
                                                            first + POSITIONS_IN_A_STATEMENT)))));
        }
        return deleted.length == 0
                ? ""
                : " WHERE %s NOT IN (SELECT position FROM %s WHERE file = %s)"
                        .formatted(ROW_NUMBER, DELETED, numberOf(file));
    }

    /** Writes the rows of a query, which has the change's columns, into the table's storage. */
    NewFile write(FileIO io, Change change, String query, long rowsInAGroup) throws IOException {
        Path path = newPath();
        String values =
                change.columns().getFields().stream()
                        .map(
                                field ->
                                        "CAST(w.%s AS %s) AS %1$s"
                                                .formatted(
                                                        quote(field.getName()),
                                                        mirror.nativeType(field)))
                        .collect(joining(", "));
        int fields = change.schema().idToName().size();
        long dictionaryEntries =
                Math.min(
                        rowsInAGroup / ROWS_PER_DICTIONARY_ENTRY,
                        ENTRIES_IN_ALL_DICTIONARIES / fields);
        String fieldIds =
                format.hasFieldIds()
                        ? ", FIELD_IDS {" + Projection.fieldIds(change.schema().columns()) + "}"
                        : "";
        try {
            mirror.execute(
                    "COPY (SELECT %s FROM (%s) w) TO %s (FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, ROW_GROUP_SIZE %s, DICTIONARY_SIZE_LIMIT %s, STRING_DICTIONARY_PAGE_SIZE_LIMIT %s%s)"
                            .formatted(
                                    values,
                                    query,
                                    literal(path.toString()),
                                    rowsInAGroup,
                                    Math.max(1, dictionaryEntries),
                                    BYTES_IN_ALL_DICTIONARIES / fields,
                                    fieldIds));
        } catch (IncrementalLoadException e) {
            TemporaryFolder.blameIfFull(e);
            throw e;
        }
        String location = change.locationOf(path.getFileName().toString());
        try (OutputStream out = io.newOutputFile(location).createOrOverwrite()) {
            Files.copy(path, out);
        }
        LocalCopy copy = new LocalCopy(path);
        NewFile written = new NewFile(location, Files.size(path), copy.footer);
        Files.delete(path);
        return written;
    }

    /** Frees the disk of files that the table no longer has. */
    void forget(List<StoredFile> files) throws IOException {
        for (StoredFile file : files) {
            LocalCopy copy = copies.remove(file.location());
            if (copy != null) {
                Files.delete(copy.path);
            }
        }
    }

    @Override
    public void close() {
        FileUtils.deleteDirectoryQuietly(folder.toFile());
    }

    private Path newPath() {
        return folder.resolve(UUID.randomUUID() + ".parquet");
    }
}
