/** The one check of the options, which turns them into a table that all other packages trust. */
package io.github.flinkworkday.connector.spec;
