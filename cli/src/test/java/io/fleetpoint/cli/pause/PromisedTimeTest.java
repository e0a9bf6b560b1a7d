package io.fleetpoint.cli.pause;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class PromisedTimeTest {
    private static final long SECOND = 1_000_000_000L;

    @Test
    void aPromiseCountsFromBeforeItsRequest() {
        PromisedTime promise = PromisedTime.promised(5 * SECOND, 10_000);

        assertThat(promise.leftNanos(12 * SECOND)).isEqualTo(3 * SECOND);
        assertThat(promise.fresh(9 * SECOND)).isTrue();
        assertThat(promise.fresh(10 * SECOND)).isFalse();
        assertThat(promise.leftNanos(16 * SECOND)).isZero();
    }

    @Test
    void aLaterAnswerNeverShortensItEvenWhenTheClockWraps() {
        long start = Long.MAX_VALUE - 5 * SECOND;
        PromisedTime promise = PromisedTime.promised(start, 10_000);

        assertThat(promise.extendedBy(PromisedTime.promised(start + SECOND, 2000))
                        .leftNanos(start))
                .isEqualTo(10 * SECOND);
        assertThat(promise.extendedBy(PromisedTime.promised(start + SECOND, 10_000))
                        .leftNanos(start))
                .isEqualTo(11 * SECOND);
    }

    @Test
    void aRenewalAndAFrozenNodeEachTakeAThirdOfWhatIsLeft() {
        PromisedTime promise = PromisedTime.promised(0, 9000);

        assertThat(promise.renewInNanos(0)).isEqualTo(3 * SECOND);
        assertThat(promise.patience(3 * SECOND)).isEqualTo(Duration.ofSeconds(2));
    }
}
