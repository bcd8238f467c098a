/** What the enumerator and the readers tell each other. */
package io.github.flinkworkday.connector.source.event;
