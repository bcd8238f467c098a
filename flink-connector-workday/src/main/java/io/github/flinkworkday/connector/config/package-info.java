/**
 * The options, and their one check, which turns them into a table that all other packages trust.
 */
package io.github.flinkworkday.connector.config;
