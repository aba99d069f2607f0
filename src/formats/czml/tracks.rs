//! Turns entities into tracks.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::{DVec3, DVec4, Quat};
use rayon::prelude::*;

use super::property::{Interval, Layer, Property, Source, Value, topmost};
use super::{Document, Entity, MAX_CZML_POINTS, curve};
use crate::formats::FormatError;
use crate::formats::log::facing::AlongTrack;
use crate::formats::log::unplaced::ShowFrame;
use crate::job::Progress;
use crate::show::{Attitude, Lights, Path, SHOW_FROM_ENU, Track, Turns, quarter_turn_right};

/// The longest chain of references.
pub(super) const MAX_REFERENCE_DEPTH: usize = 8;

pub(super) fn build(
    mut document: Document,
    moving: &[usize],
    show_frame: &ShowFrame,
    progress: &Progress,
) -> Result<Vec<Track>, FormatError> {
    let retime = |time_s| show_frame.time_s(time_s);
    document.entities.par_iter_mut().for_each(|entity| {
        entity.position.retime(retime);
        entity.orientation.retime(retime);
        entity.availability.iter_mut().flatten().for_each(|interval| *interval = interval.map(retime));
    });
    let layers = |property: fn(&Entity) -> &Property| {
        document.entities.iter().map(|entity| property(entity).uncovered()).collect::<Vec<_>>()
    };
    let (positions, orientations) = (layers(|entity| &entity.position), layers(|entity| &entity.orientation));
    let builder = Builder { document: &document, positions, orientations, show_frame, spent: AtomicUsize::new(0) };
    let blame = |index: usize, error: FormatError| error.at(format_args!("entity {:.60}", document.entities[index].id));
    // References can multiply a small file, so it is counted before anything is built.
    moving.iter().try_for_each(|&index| builder.count_samples(index).map_err(|error| blame(index, error)))?;
    builder.spent.store(0, Relaxed);
    let track = |&index: &usize| {
        progress.advance(1)?;
        builder.track(index).map_err(|error| blame(index, error))
    };
    moving.par_iter().map(track).collect()
}

/// For each entity, the uncovered parts of one property.
type Layers<'a> = Vec<Vec<(Interval, &'a Layer)>>;

struct Builder<'a> {
    document: &'a Document,
    positions: Layers<'a>,
    orientations: Layers<'a>,
    show_frame: &'a ShowFrame,
    spent: AtomicUsize,
}

impl Builder<'_> {
    /// The parts of the timeline in which an entity is available.
    fn windows(&self, index: usize) -> Vec<Interval> {
        let timeline = Interval { start_s: 0.0, end_s: self.show_frame.end_s };
        let available = topmost(self.document.entities[index].availability.as_deref().unwrap_or(&[Interval::ALWAYS]));
        available.iter().filter_map(|(interval, _)| interval.within(timeline)).collect()
    }

    /// Counts points against the limit; never more than [`Builder::track`] will.
    fn count_samples(&self, index: usize) -> Result<(), FormatError> {
        let mut count = |window: Interval, layer: &Layer| {
            let Source::Samples(samples) = &layer.source else { return Ok(()) };
            let before = |edge_s| samples.partition_point(|sample| sample.time_s < edge_s);
            self.spend(before(window.end_s).saturating_sub(before(window.start_s) + 1))
        };
        let windows = self.windows(index);
        windows.into_iter().try_for_each(|window| self.resolve(&self.positions, index, window, 0, &mut count))
    }

    fn track(&self, index: usize) -> Result<Track, FormatError> {
        let entity = &self.document.entities[index];
        let mut flight =
            PathBuilder { path: Path::logged(), last: None, along_track: AlongTrack::new(self.show_frame.site) };
        let mut turns = Turns::default();
        for window in self.windows(index) {
            self.resolve(&self.positions, index, window, 0, &mut |window, layer| {
                curve::for_each_piece(layer, window, |piece, points| {
                    flight.add(piece, points, self.show_frame);
                    self.spend(points.len() - 1)
                })
            })?;
            self.resolve(&self.orientations, index, window, 0, &mut |window, layer| {
                self.turn(&mut turns, window, layer)
            })?;
        }
        flight.path.shrink_to_fit();
        turns.shrink_to_fit();
        Ok(Track {
            name: Some(entity.name.as_deref().unwrap_or(&entity.id).into()),
            path: flight.path,
            lights: entity.colour.map_or_else(Lights::default, Lights::steady),
            attitude: if turns == Turns::default() { flight.along_track.finish() } else { Attitude::Logged(turns) },
            ..Track::default()
        })
    }

    /// Hands `take` the layers that give an entity's property within `window`, following references.
    fn resolve(
        &self,
        layers: &Layers,
        index: usize,
        window: Interval,
        depth: usize,
        take: &mut dyn FnMut(Interval, &Layer) -> Result<(), FormatError>,
    ) -> Result<(), FormatError> {
        let first = layers[index].partition_point(|(interval, _)| interval.end_s < window.start_s);
        for (part, layer) in &layers[index][first..] {
            let Some(window) = part.within(window) else { break };
            self.spend(1)?;
            let Source::Reference(id) = &layer.source else {
                take(window, layer)?;
                continue;
            };
            let Some(&target) = self.document.by_id.get(id) else {
                return Err(FormatError::invalid(format_args!("it refers to \"{id:.60}\", which is not in the file")));
            };
            FormatError::check_limit(depth + 1, MAX_REFERENCE_DEPTH, "references in a chain or circle")?;
            self.resolve(layers, target, window, depth + 1, take)?;
        }
        Ok(())
    }

    fn turn(&self, turns: &mut Turns, window: Interval, layer: &Layer) -> Result<(), FormatError> {
        let show_from_ecef = self.show_frame.show_from_logged();
        // A CZML body has x forward and z up.
        let show_from_drone = |value: &Value| {
            let ecef_from_body = DVec4::from_slice(value).normalize_or(DVec4::W);
            show_from_ecef * Quat::from_vec4(ecef_from_body.as_vec4()) * quarter_turn_right()
        };
        let mut stated = Turns::default();
        let inside = match &layer.source {
            Source::Fixed(value) => {
                stated.turn_to(0.0, show_from_drone(value));
                &[][..]
            }
            Source::Samples(samples) if !samples.is_empty() => {
                let [first, end] = [window.start_s, window.end_s]
                    .map(|edge_s| samples.partition_point(|sample| sample.time_s < edge_s));
                for sample in &samples[first.saturating_sub(1)..samples.len().min(end + 1)] {
                    stated.turn_to(sample.time_s, show_from_drone(&sample.value));
                }
                &samples[first..end]
            }
            _ => return Ok(()),
        };
        let times = [window.start_s].into_iter().chain(inside.iter().map(|sample| sample.time_s)).chain([window.end_s]);
        times.for_each(|time_s| turns.turn_to(time_s, stated.show_from_drone(time_s)));
        self.spend(inside.len())
    }

    fn spend(&self, points: usize) -> Result<(), FormatError> {
        FormatError::check_limit(self.spent.fetch_add(points, Relaxed), MAX_CZML_POINTS, "points of paths")
    }
}

/// A path that is being built from pieces.
struct PathBuilder {
    path: Path,
    /// Where the last piece ended, Earth-centred.
    last: Option<DVec3>,
    along_track: AlongTrack,
}

impl PathBuilder {
    fn add(&mut self, piece: Interval, ecef: &[DVec3], show_frame: &ShowFrame) {
        /// A path has one position at a time, so a jump takes this long.
        const JUMP_S: f64 = 1e-6;
        let mut points = [DVec3::ZERO; Path::MAX_CONTROLS + 2];
        points.iter_mut().zip(ecef).for_each(|(point, &ecef)| *point = SHOW_FROM_ENU * show_frame.enu(ecef));
        let [start, controls @ .., end] = &points[..ecef.len()] else { return };
        let follows = self.last.is_some() && piece.start_s <= self.path.end_s();
        if !follows || self.last.is_some_and(|last| last.distance(ecef[0]) > 1e-3) {
            let start_s = if follows { self.path.end_s() + JUMP_S } else { piece.start_s };
            self.path.reappear_at(start_s, *start);
            self.along_track.pass(start_s, SHOW_FROM_ENU.transpose() * *start, true);
        }
        self.last = ecef.last().copied();
        if self.path.curve_to(piece.end_s, controls, *end) {
            // A curve's heading changes along it.
            let steps = 1 + 2 * controls.len();
            let times =
                (1..steps).map(|step| piece.start_s + (piece.end_s - piece.start_s) * step as f64 / steps as f64);
            let inside = times.filter_map(|time_s| Some((time_s, self.path.position_at(time_s)?)));
            for (time_s, point) in inside.chain([(piece.end_s, *end)]) {
                self.along_track.pass(time_s, SHOW_FROM_ENU.transpose() * point, false);
            }
        }
    }
}
