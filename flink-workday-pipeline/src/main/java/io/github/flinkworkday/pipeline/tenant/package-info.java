/** Works on several reports at once, within one budget of requests for each tenant. */
package io.github.flinkworkday.pipeline.tenant;
