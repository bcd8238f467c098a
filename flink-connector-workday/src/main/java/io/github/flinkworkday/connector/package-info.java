/** The Workday source for DataStream jobs: its builder, and the changes that it emits. */
package io.github.flinkworkday.connector;
