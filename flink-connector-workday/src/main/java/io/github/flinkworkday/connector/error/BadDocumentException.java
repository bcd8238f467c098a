package io.github.flinkworkday.connector.error;

import org.apache.flink.annotation.Internal;

import java.io.IOException;

/** A body that is not the whole, well-formed document that was asked for. */
@Internal
public final class BadDocumentException extends IOException {
    private static final long serialVersionUID = 1L;

    /** What is wrong with it. */
    public enum Flaw {
        /** Something else altogether. It holds no rows, so it may be quoted. */
        FOREIGN,
        CUT,
        MALFORMED
    }

    public final Flaw flaw;

    private BadDocumentException(Flaw flaw, String message) {
        super(message);
        this.flaw = flaw;
    }

    public static BadDocumentException foreign(String expected) {
        return new BadDocumentException(Flaw.FOREIGN, "is not " + expected);
    }

    public static BadDocumentException cut() {
        return new BadDocumentException(Flaw.CUT, "breaks off before its end");
    }

    /** Gives the place and never the parser's own words, which quote the data. */
    public static BadDocumentException malformed(String format, long line, long column) {
        return new BadDocumentException(
                Flaw.MALFORMED,
                "is not well-formed "
                        + format
                        + " at line "
                        + line
                        + (column > 0 ? ", column " + column : ""));
    }
}
