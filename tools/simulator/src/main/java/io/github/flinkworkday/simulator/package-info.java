/**
 * A Workday tenant for tests and demos: reports, sign-in, limits and faults, served over HTTP on
 * loopback.
 */
package io.github.flinkworkday.simulator;
