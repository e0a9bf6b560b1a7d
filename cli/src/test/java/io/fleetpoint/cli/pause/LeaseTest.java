package io.fleetpoint.cli.pause;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class LeaseTest {
    private static final long SECOND = 1_000_000_000L;

    @Test
    void aPromiseCountsFromBeforeItsRequest() {
        Lease lease = Lease.promised(5 * SECOND, 10_000);

        assertThat(lease.leftNanos(12 * SECOND)).isEqualTo(3 * SECOND);
        assertThat(lease.fresh(9 * SECOND)).isTrue();
        assertThat(lease.fresh(10 * SECOND)).isFalse();
        assertThat(lease.leftNanos(16 * SECOND)).isZero();
    }

    @Test
    void aLaterAnswerNeverShortensItEvenWhenTheClockWraps() {
        long start = Long.MAX_VALUE - 5 * SECOND;
        Lease lease = Lease.promised(start, 10_000);

        assertThat(lease.extendedBy(Lease.promised(start + SECOND, 2000)).leftNanos(start))
                .isEqualTo(10 * SECOND);
        assertThat(lease.extendedBy(Lease.promised(start + SECOND, 10_000)).leftNanos(start))
                .isEqualTo(11 * SECOND);
    }

    @Test
    void aRenewalAndAFrozenNodeEachTakeAThirdOfWhatIsLeft() {
        Lease lease = Lease.promised(0, 9000);

        assertThat(lease.renewInNanos(0)).isEqualTo(3 * SECOND);
        assertThat(lease.patience(3 * SECOND)).isEqualTo(Duration.ofSeconds(2));
    }
}
