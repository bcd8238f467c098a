/** How each table is doing, for people, webhooks, Prometheus and dbt. Nothing here asks Workday. */
package io.github.flinkworkday.pipeline.status;
