/** Flink's values as Java objects and as text, and those that no warehouse can store. */
package io.github.flinkworkday.incremental.value;
