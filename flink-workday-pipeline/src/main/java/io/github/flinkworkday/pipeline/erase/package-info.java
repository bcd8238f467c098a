/**
 * Takes values off the disk for good: those of erased people, and of columns that are newly
 * excluded or hashed.
 */
package io.github.flinkworkday.pipeline.erase;
