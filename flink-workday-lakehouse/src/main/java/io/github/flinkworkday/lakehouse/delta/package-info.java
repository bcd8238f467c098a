/** Delta Lake tables, through Delta Kernel. */
package io.github.flinkworkday.lakehouse.delta;
