package io.github.flinkworkday.connector.row.packing;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;

import org.apache.flink.annotation.Internal;

import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;

/**
 * Text that is not valid Unicode, at a place where reading can't go on: a name, or a value that the
 * parser refuses.
 */
@Internal
public final class InvalidText extends RuntimeException {
    private static final long serialVersionUID = 1L;

    static final String WHAT = "half a character, or bytes that are not valid text";

    /** The field whose value it is. Empty if it is a name. */
    private final String path;

    public InvalidText(String path) {
        super(null, null, false, false);
        this.path = path;
    }

    /**
     * Decodes with half a surrogate pair in place of invalid bytes. No valid text has one, so they
     * are refused where row and column are known.
     */
    public static Reader marking(InputStream in, Charset charset) {
        return new InputStreamReader(
                in,
                charset.newDecoder()
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE)
                        .replaceWith("\uDC00"));
    }

    public WorkdayException in(String row) {
        WorkdayException error =
                Errors.data(
                        "In %s, %s has %s. Correct it in Workday, or take the field out of the report.",
                        row, path.isEmpty() ? "a field's name" : "the field " + path, WHAT);
        return path.isEmpty() ? error : error.inColumn(path);
    }
}
