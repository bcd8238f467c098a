/** The increment log: a table beside each loaded one, whose newest rows are its marks. */
package io.github.flinkworkday.incremental.log;
