/** Why a read stops, and the ways out that each interface words for its own users. */
package io.github.flinkworkday.connector.error;
