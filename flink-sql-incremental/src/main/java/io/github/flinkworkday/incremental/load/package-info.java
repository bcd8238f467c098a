/** The kinds of load, each as Flink SQL over the rows that wait for it. */
package io.github.flinkworkday.incremental.load;
