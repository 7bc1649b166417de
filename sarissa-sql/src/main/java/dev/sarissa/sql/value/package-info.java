/**
 * Single values and their types: between Arrow vectors, Java objects and text, with no silent loss.
 *
 * <p>A value is null, a Boolean, Long, BigDecimal, Float, Double, {@link dev.sarissa.sql.value.Numeral}, String,
 * byte[], LocalDate, LocalTime, LocalDateTime, Instant or Duration, or a List or string-keyed Map of values.
 */
@NullMarked
package dev.sarissa.sql.value;

import org.jspecify.annotations.NullMarked;
