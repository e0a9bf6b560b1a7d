package io.fleetpoint.agent.internal.gate;

/** Keeps the fields of a subclass off the cache line of whatever lies before it in the heap. */
abstract class CacheLinePadding {
    int gap;
    long before1, before2, before3, before4, before5, before6;
}
