/** What the compiled plan of a query shows about it. It needs no class of the planner. */
package io.github.flinkworkday.incremental.plan;
