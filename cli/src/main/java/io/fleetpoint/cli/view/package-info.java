/** The API's answers, laid out for people. */
@NullMarked
package io.fleetpoint.cli.view;

import org.jspecify.annotations.NullMarked;
