/** Hands out windows, retries them, and keeps the mark in checkpoints. */
package io.github.flinkworkday.connector.source.enumerator;
