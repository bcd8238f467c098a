/**
 * The keyed step after the source: picks each key's winning version, finds deletes, and unpacks the
 * winners.
 */
package io.github.flinkworkday.connector.upsert;
