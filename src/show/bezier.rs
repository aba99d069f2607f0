//! Bézier curves of points or of plain numbers, given by their controls over shares from 0 to 1.

use std::ops::{Add, Mul, Sub};

/// What a curve can be made of.
pub(crate) trait Control: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f64, Output = Self> {}
impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>> Control for T {}

/// Shortens a curve to its part between two shares.
pub(crate) fn clip<T: Control>(controls: &mut [T], from: f64, to: f64) {
    // Lines and cubics are nearly all there is, and a known length unrolls the loops.
    match controls.len() {
        2 => clip_any(&mut controls[..2], from, to),
        4 => clip_any(&mut controls[..4], from, to),
        _ => clip_any(controls, from, to),
    }
}

#[inline(always)]
fn clip_any<T: Control>(controls: &mut [T], from: f64, to: f64) {
    let len = controls.len();
    if to < 1.0 {
        for done in 1..len {
            for i in (done..len).rev() {
                controls[i] = controls[i - 1] + (controls[i] - controls[i - 1]) * to;
            }
        }
    }
    if from > 0.0 {
        let share = from / to;
        for left in (1..len).rev() {
            for i in 0..left {
                controls[i] = controls[i] + (controls[i + 1] - controls[i]) * share;
            }
        }
    }
}

/// The curve's value at `share`, by Horner's rule.
pub(crate) fn value_at<T: Control>(controls: &[T], share: f64) -> T {
    let degree = controls.len() - 1;
    let (mut value, mut power) = (controls[0], 1.0);
    for (k, &control) in controls.iter().enumerate().skip(1) {
        power *= share;
        value = value * (1.0 - share) + control * (power * BINOMIALS[degree][k]);
    }
    value
}

/// Rewrites the curve of the first `len` controls as the same curve of all of them.
pub(crate) fn elevate<T: Control>(controls: &mut [T], len: usize) {
    for len in len..controls.len() {
        controls[len] = controls[len - 1];
        for i in (1..len).rev() {
            controls[i] = controls[i] + (controls[i - 1] - controls[i]) * (i as f64 / len as f64);
        }
    }
}

/// The most controls between the ends of a path's segment.
pub(super) const MAX_CONTROLS: usize = 6;
/// The most controls of any curve here: those of the square of a path's longest segment.
pub(crate) const MAX_LEN: usize = 2 * (MAX_CONTROLS + 1) + 1;

/// Pascal's triangle.
pub(crate) const BINOMIALS: [[f64; MAX_LEN]; MAX_LEN] = {
    let mut rows = [[1.0; MAX_LEN]; MAX_LEN];
    let mut at = 0;
    while at < MAX_LEN * MAX_LEN {
        let (n, k) = (at / MAX_LEN, at % MAX_LEN);
        if 0 < k && k < n {
            rows[n][k] = rows[n - 1][k - 1] + rows[n - 1][k];
        }
        at += 1;
    }
    rows
};
