/**
 * What a load reads, in which types and order, and which of those rows wait. It changes nothing.
 */
package io.github.flinkworkday.incremental.analysis;
