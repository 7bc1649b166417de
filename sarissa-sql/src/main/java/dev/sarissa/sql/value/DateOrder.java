package dev.sarissa.sql.value;

/** The order of day, month and year in a date such as 01/02/2024. */
public enum DateOrder {
    DMY,
    MDY
}
