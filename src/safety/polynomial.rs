use glam::DVec3;

use crate::show::bezier::{self, BINOMIALS, MAX_LEN};

/// A number over shares from 0 to 1, as a Bézier curve. It never leaves the range of its controls, and
/// halving it draws them in fast, which is how extremes and crossings are found without sampling.
#[derive(Clone, Copy, Debug)]
pub(super) struct Polynomial {
    controls: [f64; MAX_LEN],
    len: usize,
}

/// Crossings are placed to about a millionth of the curve.
const MAX_HALVINGS: u32 = 20;

impl Polynomial {
    pub fn new(controls: impl IntoIterator<Item = f64>) -> Self {
        let mut new = Self { controls: [0.0; _], len: 0 };
        for control in controls {
            new.controls[new.len] = control;
            new.len += 1;
        }
        new
    }

    /// The squared length of a curve of vectors.
    #[inline]
    pub fn length_squared(vectors: &[DVec3]) -> Self {
        match vectors.len() {
            2 => Self::product(&vectors[..2]),
            4 => Self::product(&vectors[..4]),
            _ => Self::product(vectors),
        }
    }

    #[inline(always)]
    fn product(vectors: &[DVec3]) -> Self {
        let degree = vectors.len() - 1;
        let mut square = Self { controls: [0.0; _], len: 2 * degree + 1 };
        for i in 0..=degree {
            for j in i..=degree {
                let twice = if i == j { 1.0 } else { 2.0 };
                let weight = twice * BINOMIALS[degree][i] * BINOMIALS[degree][j] / BINOMIALS[2 * degree][i + j];
                square.controls[i + j] += weight * vectors[i].dot(vectors[j]);
            }
        }
        square
    }

    pub fn negated(mut self) -> Self {
        self.controls[..self.len].iter_mut().for_each(|control| *control = -*control);
        self
    }

    pub fn at(&self, share: f64) -> f64 {
        bezier::value_at(self.controls(), share)
    }

    /// No value is lower than this.
    pub fn floor(&self) -> f64 {
        self.controls().iter().fold(f64::INFINITY, |floor, &control| if control < floor { control } else { floor })
    }

    /// The least value and its share, if that is under `bound`. It is right to five digits.
    pub fn least_under(&self, bound: f64) -> Option<(f64, f64)> {
        let mut least = (bound, f64::NAN);
        for end in [(self.controls[0], 0.0), (self.controls[self.len - 1], 1.0)] {
            least = if end.0 < least.0 { end } else { least };
        }
        self.lower(0.0, 1.0, MAX_HALVINGS, &mut least);
        (least.0 < bound).then_some(least)
    }

    /// Visits, in order, spans of shares that together are where the value is under `level`.
    pub fn for_each_span_under(&self, level: f64, visit: &mut impl FnMut(f64, f64)) {
        self.spans(level, 0.0, 1.0, MAX_HALVINGS, visit);
    }

    /// The first and the last share at which the value is under `level`, as it is at `known`.
    pub fn extent_under(&self, level: f64, known: f64) -> (f64, f64) {
        let mut extent = (known, known);
        self.for_each_span_under(level, &mut |from, to| extent = (extent.0.min(from), extent.1.max(to)));
        extent
    }

    fn controls(&self) -> &[f64] {
        &self.controls[..self.len]
    }

    fn halves(&self) -> [Self; 2] {
        let (mut first, mut second) = (*self, *self);
        for done in 1..self.len {
            for i in 0..self.len - done {
                second.controls[i] = 0.5 * (second.controls[i] + second.controls[i + 1]);
            }
            first.controls[done] = second.controls[0];
        }
        [first, second]
    }

    fn lower(&self, from: f64, to: f64, halvings: u32, least: &mut (f64, f64)) {
        if halvings > 0 && self.floor() < least.0 - 1e-5 * least.0.abs() - 1e-8 {
            let ([first, second], middle) = (self.halves(), 0.5 * (from + to));
            if second.controls[0] < least.0 {
                *least = (second.controls[0], middle);
            }
            let mut halves = [(&first, from, middle), (&second, middle, to)];
            if second.floor() < first.floor() {
                halves.reverse();
            }
            halves.into_iter().for_each(|(half, from, to)| half.lower(from, to, halvings - 1, least));
        }
    }

    fn spans(&self, level: f64, from: f64, to: f64, halvings: u32, visit: &mut impl FnMut(f64, f64)) {
        if self.controls().iter().all(|&control| control < level) {
            visit(from, to);
        } else if halvings > 0 && self.floor() < level {
            let ([first, second], middle) = (self.halves(), 0.5 * (from + to));
            first.spans(level, from, middle, halvings - 1, visit);
            second.spans(level, middle, to, halvings - 1, visit);
        }
    }
}
