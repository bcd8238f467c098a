/** Reads a pipeline file, which is a Databricks bundle, into its reports. */
package io.github.flinkworkday.pipeline.file;
