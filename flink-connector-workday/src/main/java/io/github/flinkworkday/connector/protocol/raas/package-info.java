/** Custom reports as a service: one attempt at a window, and what the XSD declares. */
package io.github.flinkworkday.connector.protocol.raas;
