//! Gathers a file's shapes as zones, within the limits.

use std::collections::HashMap;
use std::sync::Arc;

use geo::{ConvexHull, Distance, Haversine, MultiPoint, Point};
use glam::DVec2;

use super::heights::Heights;
use crate::formats::FormatError;
use crate::geodesy::Geodetic;
use crate::job::{Loaded, WarningKind};
use crate::safety::Zone;

/// The most corners of all zones in one file.
const MAX_CORNERS: usize = 2_000_000;
/// The most points of all outlines in one file, with those that long sides need between their corners.
const MAX_OUTLINE_POINTS: usize = 10_000_000;
/// Every part of a shape holds a copy of its name, so longer names are cut.
const MAX_NAME_CHARS: usize = 200;

#[derive(Default)]
pub(super) struct ZoneList {
    file: Arc<str>,
    zones: Vec<Zone>,
    /// With their names.
    open_lines: Vec<(String, Vec<DVec2>)>,
    points: usize,
    outline_points: usize,
    assumes_ground: bool,
    /// Points that only label a place.
    pub labels: usize,
}

impl ZoneList {
    pub fn in_file(file: &str) -> Self {
        Self { file: file.into(), ..Self::default() }
    }

    /// A zone that has no shape yet.
    pub fn zone(&mut self, name: &str, heights: &Heights) -> Zone {
        self.assumes_ground |= heights.assumes_ground;
        Zone { name: name.trim().chars().take(MAX_NAME_CHARS).collect(), ..heights.zone() }
    }

    pub fn add(&mut self, mut zone: Zone) -> Result<(), FormatError> {
        for ring in &mut zone.rings {
            self.tidy(ring)?;
            let first = ring.first().copied();
            ring.pop_if(|last| Some(*last) == first);
        }
        if zone.rings.first().is_none_or(|outline| outline.len() < 3) {
            return Err(FormatError::invalid("a polygon needs three corners or more"));
        }
        zone.rings.retain(|ring| ring.len() >= 3);
        self.outline_points += zone.outline_points();
        FormatError::check_limit(self.outline_points, MAX_OUTLINE_POINTS, "points along the sides")?;
        if zone.name.is_empty() {
            zone.name = format!("#{}", self.zones.len() + 1);
        }
        self.zones.push(Zone { file: self.file.clone(), ..zone });
        Ok(())
    }

    /// Takes a line that returns to its start as the outline of `zone`.
    pub fn add_line(&mut self, mut line: Vec<DVec2>, zone: &Zone) -> Result<(), FormatError> {
        if is_closed(&line) {
            return self.add(Zone { rings: vec![line], ..zone.clone() });
        }
        self.tidy(&mut line)?;
        self.open_lines.extend((line.len() > 1).then(|| (zone.name.clone(), line)));
        Ok(())
    }

    pub fn finish(mut self) -> Result<Loaded<Vec<Zone>>, FormatError> {
        if self.zones.is_empty() {
            let why = "it holds no polygon; a zone must be an area, not a point or an open line";
            return Err(FormatError::invalid(why));
        }
        let (names, lines): (Vec<_>, Vec<_>) = std::mem::take(&mut self.open_lines).into_iter().unzip();
        for (first, line) in joined(&lines) {
            let height_doubt = Some("it is drawn as an open line, which may stand for an area".into());
            self.add(Zone { name: names[first].clone(), rings: vec![cover(&line)], height_doubt, ..Zone::default() })?;
        }
        let ground = "heights without a reference (AGL, AMSL or WGS84) are taken as above the ground";
        let labels = (self.labels > 0)
            .then(|| WarningKind::Skipped.of(format!("skipped points, which are not areas: {}", self.labels)));
        let warnings = self.assumes_ground.then(|| WarningKind::Assumed.of(ground)).into_iter().chain(labels).collect();
        Ok(Loaded { value: self.zones, warnings })
    }

    fn tidy(&mut self, line: &mut Vec<DVec2>) -> Result<(), FormatError> {
        self.points += line.len();
        FormatError::check_limit(self.points, MAX_CORNERS, "corners")?;
        for point in line.iter_mut() {
            *point = on_earth(*point)?;
        }
        line.dedup();
        Ok(())
    }
}

pub(super) fn on_earth(point: DVec2) -> Result<DVec2, FormatError> {
    let place = Geodetic::new(point.y, point.x, 0.0).map_err(|error| {
        FormatError::invalid(format_args!("{error}; positions must be in degrees (WGS84), and longitude comes first"))
    })?;
    Ok(DVec2::new(place.lon_deg, place.lat_deg))
}

/// Whether a line ends where it starts, as nearly as one that was walked with a receiver does.
pub(super) fn is_closed(line: &[DVec2]) -> bool {
    const MAX_GAP_M: f64 = 10.0;
    const MAX_SHARE_OF_LENGTH: f64 = 0.05;
    let [first, _, _, .., last] = *line else { return false };
    let apart_m = |a: DVec2, b: DVec2| Haversine.distance(Point::new(a.x, a.y), Point::new(b.x, b.y));
    let length_m = || line.windows(2).map(|side| apart_m(side[0], side[1])).sum::<f64>();
    first == last || apart_m(first, last) <= MAX_GAP_M.min(MAX_SHARE_OF_LENGTH * length_m())
}

/// A point as the key of a map.
pub(super) fn corner_key(point: DVec2) -> [u64; 2] {
    (point + 0.0).to_array().map(f64::to_bits)
}

/// Lines of two points or more, joined where their ends meet, each with the index of the first that went into it.
pub(super) fn joined(lines: &[Vec<DVec2>]) -> Vec<(usize, Vec<DVec2>)> {
    let mut ending_at: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, line) in lines.iter().enumerate() {
        for end in [line[0], line[line.len() - 1]] {
            ending_at.entry(corner_key(end)).or_default().push(index);
        }
    }
    let (mut chains, mut is_used) = (Vec::new(), vec![false; lines.len()]);
    for first in 0..lines.len() {
        if std::mem::replace(&mut is_used[first], true) {
            continue;
        }
        let mut chain = lines[first].clone();
        for _each_end in 0..2 {
            while let Some(next) = ending_at.get_mut(&corner_key(chain[chain.len() - 1])).and_then(Vec::pop) {
                let line = &lines[next];
                match std::mem::replace(&mut is_used[next], true) {
                    true => {}
                    false if chain.last() == line.first() => chain.extend(&line[1..]),
                    false => chain.extend(line.iter().rev().skip(1)),
                }
            }
            chain.reverse();
        }
        chains.push((first, chain));
    }
    chains
}

/// The convex hull of a line, about a metre wider so that a straight line has one too.
pub(in crate::formats) fn cover(line: &[DVec2]) -> Vec<DVec2> {
    const MARGIN_DEG: f64 = 1e-5;
    const EARTH: DVec2 = DVec2::new(180.0, 90.0);
    let around = |point: &DVec2| {
        let corners = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| *point + way * MARGIN_DEG);
        corners.map(|corner| corner.clamp(-EARTH, EARTH).to_array())
    };
    let hull = line.iter().flat_map(around).collect::<MultiPoint>().convex_hull();
    hull.exterior().coords().map(|corner| DVec2::new(corner.x, corner.y)).collect()
}
