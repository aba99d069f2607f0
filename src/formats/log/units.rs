//! The units that a log's columns may state.

/// A unit with its spellings, the first of which is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Unit {
    /// Seconds, metres or radians in one of it.
    pub factor: f64,
    pub words: &'static str,
}

pub(super) const SECONDS: Unit = Unit { factor: 1.0, words: "seconds second s sec secs" };
pub(super) const MILLISECONDS: Unit = Unit { factor: 1e-3, words: "milliseconds millisecond ms msec millis" };
pub(super) const MICROSECONDS: Unit = Unit { factor: 1e-6, words: "microseconds microsecond us µs μs usec micros" };
pub(super) const NANOSECONDS: Unit = Unit { factor: 1e-9, words: "nanoseconds nanosecond ns nsec nanos" };
const MINUTES: Unit = Unit { factor: 60.0, words: "minutes min" };
const HOURS: Unit = Unit { factor: 3600.0, words: "hours h hr" };
pub(super) const METRES: Unit = Unit { factor: 1.0, words: "metres metre meters meter m" };
pub(super) const CENTIMETRES: Unit = Unit { factor: 0.01, words: "centimetres centimeters cm" };
pub(super) const MILLIMETRES: Unit = Unit { factor: 0.001, words: "millimetres millimeters mm" };
const KILOMETRES: Unit = Unit { factor: 1000.0, words: "kilometres kilometers km" };
pub(super) const FEET: Unit = Unit { factor: crate::formats::words::FOOT_M, words: "feet ft" };
pub(super) const DEGREES: Unit = Unit { factor: std::f64::consts::PI / 180.0, words: "degrees deg" };
pub(super) const RADIANS: Unit = Unit { factor: 1.0, words: "radians rad" };

pub(super) const TIME_UNITS: [Unit; 6] = [SECONDS, MILLISECONDS, MICROSECONDS, NANOSECONDS, MINUTES, HOURS];
pub(super) const LENGTH_UNITS: [Unit; 5] = [METRES, CENTIMETRES, MILLIMETRES, KILOMETRES, FEET];
pub(super) const ANGLE_UNITS: [Unit; 2] = [DEGREES, RADIANS];

impl Unit {
    pub fn name(&self) -> &'static str {
        self.words.split(' ').next().unwrap_or_default()
    }
}
