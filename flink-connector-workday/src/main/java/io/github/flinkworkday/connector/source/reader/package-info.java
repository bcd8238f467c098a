/** Requests the windows that it is given, and emits their rows. It keeps no state. */
package io.github.flinkworkday.connector.source.reader;
