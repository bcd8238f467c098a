/** The seam for where rows come from. Each protocol has a package below this one. */
package io.github.flinkworkday.connector.protocol;
