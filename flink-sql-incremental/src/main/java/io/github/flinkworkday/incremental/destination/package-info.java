/**
 * What a pipeline needs of the place where its tables are, in terms that warehouses and lakes
 * share.
 */
package io.github.flinkworkday.incremental.destination;
