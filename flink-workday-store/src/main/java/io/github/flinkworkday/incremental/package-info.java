/**
 * The store and the loads in Flink SQL share this root, since they ship in one jar. It holds what
 * every part of them throws.
 */
package io.github.flinkworkday.incremental;
