/** Decodes JSON, XML or CSV as it arrives. */
package io.github.flinkworkday.connector.row.decoder;
