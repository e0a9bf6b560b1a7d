package io.fleetpoint.agent.internal.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapHeadroomTest {
    private static final long MIB = 1 << 20;

    private final HeapHeadroom room = new HeapHeadroom(1000 * MIB);

    @Test
    void waitingWorkMayTakeWhatTheHostsLiveObjectsLeave() {
        read(300, 350, 0, true);
        assertThat(room.free(0)).isEqualTo(500 * MIB);
        assertThat(room.expected()).isEqualTo(450 * MIB);
    }

    @Test
    void workThatIsLargerThanUsualIsChargedWhatItReallyTakes() {
        read(100, 100, 0, true);
        read(100, 750, 10, false);
        assertThat(room.free(10 * MIB)).isEqualTo(50 * MIB);
    }

    @Test
    void theGarbageOfOnePauseDoesNotShrinkTheNext() {
        read(50, 50, 0, true);
        read(50, 300, 250, false);
        read(300, 300, 250, false);
        read(300, 300, 0, true);
        assertThat(room.free(0)).isEqualTo(600 * MIB);
    }

    @Test
    void aHeapThatLooksFullTakesNoMore() {
        read(0, 950, 0, true);
        assertThat(room.free(0)).isZero();
    }

    @Test
    void liveObjectsMustFitInTheOldGeneration() {
        room.update(new HeapReading(0, 0, 600 * MIB), 0, true);
        assertThat(room.free(0)).isEqualTo(540 * MIB);
    }

    private void read(long live, long settled, long taken, boolean beginning) {
        room.update(new HeapReading(live * MIB, settled * MIB, Long.MAX_VALUE), taken * MIB, beginning);
    }
}
