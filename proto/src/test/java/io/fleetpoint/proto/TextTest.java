package io.fleetpoint.proto;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TextTest {
    @Test
    void lineBreaksAndTerminalControlsAreEscaped() {
        assertThat(Text.oneLine("a\nb" + (char) 27 + "[31m é😀")).isEqualTo("a\\nb\\" + "u001b[31m é😀");
    }

    @Test
    void aCutNeverSplitsACharacter() {
        assertThat(Text.clip("ab😀😀😀", 6)).isEqualTo("ab...");
    }
}
