package io.github.flinkworkday.simulator;

/** How HTTP marks the end of a body. */
public enum Framing {
    CHUNKED,
    /** Never compressed. */
    CONTENT_LENGTH,
    /** Neither chunks nor a length: the body ends with the connection. */
    UNTIL_CLOSE
}
