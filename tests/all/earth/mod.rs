//! Tests of earth.
