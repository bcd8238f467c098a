/**
 * HTTP and sign-in: makes one attempt at one request, and says whether and when a failed one is
 * worth another.
 */
package io.github.flinkworkday.connector.report;
