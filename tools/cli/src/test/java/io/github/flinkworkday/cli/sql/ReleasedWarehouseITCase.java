package io.github.flinkworkday.cli.sql;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;

import static org.assertj.core.api.Assertions.assertThat;

class ReleasedWarehouseITCase {
    @Test
    void theLoadsOfRelease010GoOnFromTheirMarksAndFollowAChangedView(@TempDir Path folder)
            throws IOException {
        try (InputStream in =
                new GZIPInputStream(
                        Files.newInputStream(
                                Docs.root()
                                        .resolve(
                                                "e2e-tests/releases/0.1.0/warehouse.duckdb.gz")))) {
            Files.copy(in, folder.resolve("warehouse.duckdb"));
        }

        Cli.Result result =
                new Cli(folder)
                        .ok(
                                "sql",
                                "--format",
                                "csv",
                                "-e",
                                """
            UPDATE fin.journal SET amount = 1 WHERE id = 'J000120';
            CALL sys.run_all(selection => 'versions');
            ALTER VIEW fin.debits AS SELECT id, posted, -amount AS amount, _loaded_at AS arrived FROM fin.journal;
            CALL sys.run_all(false, 'fact');
            CALL sys.verify_load('fact');""");

        assertThat(result.out())
                .contains(
                        "fin.versions,120,0,1,119,0,",
                        "fin.fact,120,0,120,0,0,",
                        "the view fin.debits",
                        "fin.fact,0,0,0");
        assertThat(result.err()).isEmpty();
    }
}
