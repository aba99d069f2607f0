//! Tests of shows.
