/** DuckDB and PostgreSQL: sessions, dialects, types, locks and bulk writing. */
package io.github.flinkworkday.incremental.warehouse;
