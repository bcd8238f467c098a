package io.github.flinkworkday.incremental.postgres;

import io.github.flinkworkday.incremental.warehouse.RowStream;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

import javax.annotation.Nullable;

import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Reads through COPY, a row at a time. A cursor would fetch a number of rows, however large. */
final class PostgresRowStream implements RowStream {
    private static final String ESCAPES = "bfnrtv";
    private static final String ESCAPED = "\b\f\n\r\t\013";

    private final Session session;
    private final Session.Step transaction;
    private final CopyOut copy;
    private final List<String> texts = new ArrayList<>();

    PostgresRowStream(Session session, String query) {
        this.session = session;
        this.transaction = session.begin();
        try {
            // The job takes rows only as fast as its slowest source allows.
            PostgresSettings.liftTimeouts(session);
            this.copy =
                    session.connection()
                            .unwrap(PGConnection.class)
                            .getCopyAPI()
                            .copyOut("COPY (" + query + ") TO STDOUT");
        } catch (SQLException e) {
            transaction.close();
            throw session.failure(e);
        }
    }

    @Override
    public boolean next() {
        byte[] line;
        try {
            line = copy.isActive() ? copy.readFromCopy() : null;
        } catch (SQLException e) {
            throw session.failure(e);
        }
        texts.clear();
        int start = 0;
        for (int i = 0; line != null && i < line.length; i++) {
            if (line[i] == '\t' || line[i] == '\n') {
                texts.add(unescape(new String(line, start, i - start, StandardCharsets.UTF_8)));
                start = i + 1;
            }
        }
        return line != null;
    }

    @Override
    public List<String> texts() {
        return new ArrayList<>(texts);
    }

    @Override
    public void abandon() {
        if (copy.isActive()) {
            session.abort();
        }
    }

    @Override
    public void close() {
        try (transaction) {
            while (!session.connection().isClosed() && copy.isActive()) {
                copy.readFromCopy();
            }
        } catch (SQLException e) {
            throw session.failure(e);
        }
    }

    private static @Nullable String unescape(String field) {
        if (field.indexOf('\\') < 0) {
            return field;
        } else if (field.equals("\\N")) {
            return null;
        }
        StringBuilder text = new StringBuilder(field.length());
        int at = 0;
        while (at < field.length()) {
            char c = field.charAt(at++);
            if (c == '\\') {
                c = field.charAt(at++);
                c = ESCAPES.indexOf(c) < 0 ? c : ESCAPED.charAt(ESCAPES.indexOf(c));
            }
            text.append(c);
        }
        return text.toString();
    }
}
