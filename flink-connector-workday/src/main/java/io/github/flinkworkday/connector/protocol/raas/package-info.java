/** Reports as a Service: the URL, formats and XSDs of a report. */
package io.github.flinkworkday.connector.protocol.raas;
