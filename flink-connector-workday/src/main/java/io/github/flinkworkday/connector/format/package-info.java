/**
 * Decodes JSON, XML or CSV as it arrives into packed rows, which are bytes that compare as their
 * values do. Also reads the XSD.
 */
package io.github.flinkworkday.connector.format;
