/** Workday Query Language: the query, the discovery of its fields, and the pages of its result. */
package io.github.flinkworkday.connector.protocol.wql;
