/** HTTP and sign-in: makes one attempt at one request. */
package io.github.flinkworkday.connector.http;
