/** The agent's sockets: a small WebSocket client, uploads, and the choice of whom to dial. */
@NullMarked
package io.fleetpoint.agent.internal.link;

import org.jspecify.annotations.NullMarked;
