/**
 * The store's face for a destination that keeps files: the warehouse's commit, on a temporary copy
 * of part of a table.
 */
package io.github.flinkworkday.incremental.mirror;
