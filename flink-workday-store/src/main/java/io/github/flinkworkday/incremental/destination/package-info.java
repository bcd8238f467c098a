/**
 * The store's declared face: what pipelines and loads need of the place where their tables are, in
 * terms that warehouses and lakes share.
 */
package io.github.flinkworkday.incremental.destination;
