/** When a request may be sent, and whether and when a failed one is worth another. */
package io.github.flinkworkday.connector.budget;
