//! Circles, from a centre and the properties that give a radius.

use std::f64::consts::PI;

use geo::{Destination, Geodesic, Point};
use glam::DVec2;
use serde_json::Value;

use super::found::{ZoneList, on_earth};
use super::keys::{Key, Member, amount, quoted};
use crate::formats::FormatError;
use crate::formats::words::{FOOT_M, is_among, unit_m, words_of};
use crate::safety::Zone;

/// The furthest that the polygon lies inside or outside its circle.
const TOLERANCE_M: f64 = 0.015;

#[derive(Clone, Copy)]
pub(super) struct Radius {
    metres: f64,
    /// A larger one that may be meant instead.
    or_m: Option<f64>,
}

/// Adds a circle, or without a radius or height counts the point as a label.
pub(super) fn add(centre: DVec2, radius: Option<Radius>, zone: &Zone, found: &mut ZoneList) -> Result<(), FormatError> {
    const MAST: Radius = Radius { metres: 1.0, or_m: None };
    let has_height = zone.ceiling.is_some() || zone.height_doubt.is_some();
    let Some(Radius { metres, or_m }) = radius.or(has_height.then_some(MAST)) else {
        found.labels += 1;
        return Ok(());
    };
    found.add(Zone { rings: vec![ring(centre, metres)?], ..zone.clone() })?;
    let Some(or_m) = or_m else { return Ok(()) };
    let height_doubt = Some(format!("its radius of {or_m} may be in feet, as its heights are, or in metres"));
    found.add(Zone { rings: vec![ring(centre, or_m)?], height_doubt, ..zone.clone() })
}

pub(super) fn ring(centre: DVec2, radius_m: f64) -> Result<Vec<DVec2>, FormatError> {
    if !(radius_m > 0.0 && radius_m < 5e6) {
        return Err(FormatError::invalid(format_args!("the radius {radius_m} m is not between 0 and 5,000 km")));
    }
    let centre = Point::from(on_earth(centre)?.to_array());
    let corners = (PI / 2.0 * (radius_m / TOLERANCE_M).sqrt()).ceil().max(64.0);
    // The corners lie as far outside the circle as the middles of the sides lie inside it.
    let reach_m = 2.0 * radius_m / (1.0 + (PI / corners).cos());
    let corner = |k| Geodesic.destination(centre, 360.0 * f64::from(k) / corners, reach_m);
    Ok((0..corners as u32).map(corner).map(|corner| DVec2::new(corner.x(), corner.y())).collect())
}

/// The unit that is given for all of a zone's lengths.
pub(super) fn shared_unit_m(members: &[Member]) -> Option<f64> {
    members.iter().filter(|(key, _)| Key::of(key) == Some(Key::Unit(None))).find_map(|(_, value)| unit_in(value))
}

fn unit_in(value: &Value) -> Option<f64> {
    unit_m(&value.as_str()?.trim().to_lowercase())
}

impl Radius {
    /// `shared_unit_m` is the unit that is given for the whole zone.
    pub fn of(members: &[Member], shared_unit_m: Option<f64>) -> Result<Option<Self>, FormatError> {
        let (mut radii, mut own_unit_m) = (Vec::new(), None);
        for &member @ (key, value) in members {
            let unread = || FormatError::invalid(format_args!("{} is not read as a radius", quoted(member)));
            let name = words_of(key).concat();
            let is_about_size = ["radius", "diameter", "buffer"].iter().any(|word| name.contains(word));
            match name.strip_prefix("radius") {
                Some(rest) if is_among(rest, "unit units uom") => own_unit_m = Some(unit_in(value).ok_or_else(unread)?),
                Some(rest) if matches!(rest, "" | "val") || unit_m(rest).is_some() => {
                    let (amount, in_value_m) = amount(value).ok_or_else(unread)?;
                    radii.push((amount, in_value_m.or(unit_m(rest))));
                }
                _ if is_about_size && amount(value).is_some() => return Err(unread()),
                _ => {}
            }
        }
        let mut radii = radii.into_iter().map(|(amount, unit_m)| match (unit_m.or(own_unit_m), shared_unit_m) {
            // Writers of ED-269 differ on whether the unit of the heights is that of the radius too.
            (None, Some(FOOT_M)) => Self { metres: amount * FOOT_M, or_m: Some(amount) },
            (own_m, shared_m) => Self { metres: amount * own_m.or(shared_m).unwrap_or(1.0), or_m: None },
        });
        let first = radii.next();
        if first.is_some_and(|first| radii.any(|other| (other.metres - first.metres).abs() > 1.0)) {
            return Err(FormatError::invalid("it states two different radii"));
        }
        Ok(first)
    }
}
