/** PostgreSQL as a warehouse: its dialect, types, limits, locks and COPY. */
package io.github.flinkworkday.incremental.postgres;
