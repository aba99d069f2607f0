//! CZML's interpolation as Bézier segments. Between two samples each method is one polynomial.

use glam::DVec3;

use super::property::{Beyond, Interval, Layer, Method, Sample, Source};
use crate::show::Path;

/// The most points of one segment of a path.
const MAX_POINTS: usize = Path::MAX_CONTROLS + 2;

/// Hands `take` the Earth-centred Bézier points of each piece of a layer within `window`, in order of time.
pub(super) fn for_each_piece<E>(
    layer: &Layer,
    window: Interval,
    mut take: impl FnMut(Interval, &[DVec3]) -> Result<(), E>,
) -> Result<(), E> {
    let samples = match &layer.source {
        Source::Fixed(value) => return take(window, &[DVec3::from_slice(value); 2]),
        Source::Samples(samples) if !samples.is_empty() => samples,
        _ => return Ok(()),
    };
    let (first, last) = (&samples[0], &samples[samples.len() - 1]);
    let reach_s = |side: usize| match layer.beyond[side] {
        None | Some(Beyond::None) => 0.0,
        Some(_) => layer.beyond_s[side].unwrap_or(f64::INFINITY),
    };
    let known = Interval { start_s: first.time_s - reach_s(0), end_s: last.time_s + reach_s(1) };
    let Some(window) = window.within(known) else { return Ok(()) };

    let (mut polynomial, mut points) = (Polynomial::default(), Vec::new());
    let mut start_s = window.start_s;
    for next in samples.partition_point(|sample| sample.time_s <= start_s).. {
        let end_s = samples.get(next).map_or(window.end_s, |sample| sample.time_s.min(window.end_s));
        let piece = Interval { start_s, end_s };
        match next {
            0 if layer.beyond[0] == Some(Beyond::Hold) => polynomial.fit(&samples[..1], false),
            _ if next == samples.len() && layer.beyond[1] != Some(Beyond::Extrapolate) => {
                polynomial.fit(&samples[next - 1..], false);
            }
            _ => {
                let with_velocity = layer.has_velocity && layer.method == Some(Method::Hermite);
                polynomial.fit(neighbours(layer, samples, next), with_velocity);
            }
        }
        polynomial.bezier(piece, &mut points);
        take(piece, &points)?;
        if end_s == window.end_s {
            break;
        }
        start_s = end_s;
    }
    Ok(())
}

/// The samples that decide the curve just before sample `next`. These are the ones that Cesium takes.
fn neighbours<'a>(layer: &Layer, samples: &'a [Sample], next: usize) -> &'a [Sample] {
    let values = layer.degree.unwrap_or(1) + 1;
    let count = match layer.method {
        None | Some(Method::Linear) => 2,
        Some(Method::Hermite) if layer.has_velocity => values / 2,
        Some(_) => values,
    };
    let count = count.max(2).min(samples.len());
    let first = next.saturating_sub((count - 1) / 2 + 1).min(samples.len() - count);
    &samples[first..first + count]
}

/// Newton's form: each term is a node's time and its divided difference.
#[derive(Default)]
struct Polynomial {
    terms: Vec<(f64, DVec3)>,
}

impl Polynomial {
    fn fit(&mut self, samples: &[Sample], with_velocity: bool) {
        let repeats = 1 + usize::from(with_velocity);
        let nodes = samples.iter().map(|sample| (sample.time_s, DVec3::from_slice(&sample.value)));
        self.terms.clear();
        self.terms.extend(nodes.flat_map(|node| std::iter::repeat_n(node, repeats)));
        for order in 1..self.terms.len() {
            for i in (order..self.terms.len()).rev() {
                self.terms[i].1 = if with_velocity && order == 1 && i % 2 == 1 {
                    DVec3::from_slice(&samples[i / 2].value[3..])
                } else {
                    (self.terms[i].1 - self.terms[i - 1].1) / (self.terms[i].0 - self.terms[i - order].0)
                };
            }
        }
    }

    fn at(&self, time_s: f64) -> DVec3 {
        self.terms.iter().rev().fold(DVec3::ZERO, |sum, &(node_s, term)| sum * (time_s - node_s) + term)
    }

    /// The same curve over `piece` as Bézier points; past a path's highest degree, a close fit.
    fn bezier(&mut self, piece: Interval, points: &mut Vec<DVec3>) {
        if self.terms.len() > MAX_POINTS {
            let count = if piece.end_s > piece.start_s { MAX_POINTS } else { 1 };
            let sample = |i: usize| {
                let time_s = piece.start_s + (piece.end_s - piece.start_s) * i as f64 / (MAX_POINTS - 1) as f64;
                let DVec3 { x, y, z } = self.at(time_s);
                Sample { time_s, value: [x, y, z, 0.0, 0.0, 0.0] }
            };
            self.fit(&(0..count).map(sample).collect::<Vec<_>>(), false);
        }
        // Horner's rule in the Bernstein basis: multiplying by (t - node) raises the degree by one.
        points.clear();
        for &(node_s, term) in self.terms.iter().rev() {
            let (from, to, degree) = (piece.start_s - node_s, piece.end_s - node_s, points.len().max(1) as f64);
            let mut lower = DVec3::ZERO;
            points.push(DVec3::ZERO);
            for (i, point) in points.iter_mut().enumerate() {
                let share = i as f64 / degree;
                let raised = *point * from * (1.0 - share) + lower * to * share;
                lower = std::mem::replace(point, raised + term);
            }
        }
        if let [only] = points[..] {
            points.push(only);
        }
    }
}
