/**
 * The checked settings of each table and of the command. Nothing here asks Workday or a
 * destination.
 */
package io.github.flinkworkday.pipeline.settings;
