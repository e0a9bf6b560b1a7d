/** Gates Kafka consumers. */
@NullMarked
package io.fleetpoint.kafka;

import org.jspecify.annotations.NullMarked;
