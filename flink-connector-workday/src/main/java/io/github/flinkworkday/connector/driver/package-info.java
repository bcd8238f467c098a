/** Takes an update from request to request, for a job and for a caller without one. */
package io.github.flinkworkday.connector.driver;
