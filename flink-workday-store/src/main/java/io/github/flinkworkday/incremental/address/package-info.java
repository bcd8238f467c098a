/** Where a warehouse is, and the secrets by which to sign in to it. */
package io.github.flinkworkday.incremental.address;
