//! Parsers for the values of options.

use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use glam::{DVec3, UVec2};

use crate::MAX_DRONES;
use crate::render::{Culling, Detail, Quality};
use crate::swarm::MAX_COORDINATE_M;

const MAX_TIME_S: f64 = 1e9;

pub(super) const CULLINGS: &[(&str, Culling)] = &[("off", Culling::Off), ("cpu", Culling::Cpu), ("gpu", Culling::Gpu)];
pub(super) const DETAILS: &[(&str, Detail)] = &[("off", Detail::Off), ("auto", Detail::Auto)];
pub(super) const QUALITIES: &[(&str, Quality)] = &[("fast", Quality::Fast), ("full", Quality::Full)];

/// One of some named values.
pub(super) fn one_of<T: Copy + Send + Sync>(choices: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(|typed| {
        choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&typed)).map(|choice| choice.1).ok_or("unknown")
    })
}

fn numbers<T: FromStr, const N: usize>(text: &str, separators: &[char]) -> Option<[T; N]> {
    let numbers: Option<Vec<T>> = text.split(separators).map(|number| number.trim().parse().ok()).collect();
    numbers?.try_into().ok()
}

/// Such as `10000`, `10,000` or `1_000_000`.
pub(super) fn count(text: &str) -> Result<usize, String> {
    let groups: Vec<_> = text.trim().split([',', '_']).collect();
    match groups.concat().parse() {
        Ok(count @ 1..=MAX_DRONES) if groups[1..].iter().all(|group| group.len() == 3) => Ok(count),
        _ => Err(format!("expected a whole number from 1 to {MAX_DRONES}")),
    }
}

pub(super) fn seconds(text: &str) -> Result<f64, String> {
    let seconds = text.trim().trim_end_matches('s').parse().ok();
    seconds.filter(|s| (0.0..=MAX_TIME_S).contains(s)).ok_or(format!("expected seconds from 0 to {MAX_TIME_S}"))
}

pub(super) fn point(text: &str) -> Result<DVec3, &'static str> {
    let point =
        numbers(text, &[',']).filter(|point: &[f64; 3]| point.iter().all(|m| m.abs() <= MAX_COORDINATE_M / 4.0));
    point.map(DVec3::from).ok_or("expected three lengths in metres, such as 0,-120,2")
}

pub(super) fn size(text: &str) -> Result<UVec2, &'static str> {
    let size = numbers(text, &['x', 'X', '×']).map(UVec2::from).filter(|size| size.min_element() > 0);
    size.ok_or("expected a width and a height in pixels, such as 1920x1080")
}

pub(super) fn pixel(text: &str) -> Result<UVec2, &'static str> {
    let pixel = numbers(text, &[',']).filter(|pixel: &[f64; 2]| pixel.iter().all(|at| *at >= 0.0));
    pixel.map(|[x, y]| UVec2::new(x as u32, y as u32)).ok_or("expected pixels from the top left, such as 960,540")
}
