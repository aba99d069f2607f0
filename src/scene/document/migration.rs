//! Bringing older scene files up to the present format.

use serde::Deserialize;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::fleet_choice::FleetChoice;
use crate::formation::Fleet;
use crate::show::StatedLimits;

/// The limits that version 1 planned to, by default if `[fleet.limits]` did not state them.
const PLANNED_KEYS: [&str; 6] =
    ["min_distance_m", "max_speed_xy", "max_speed_up", "max_speed_down", "max_acceleration_xy", "max_acceleration_z"];

/// Version 1 planned to `[fleet.limits]`, and checked against `[limits]`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FleetLimits {
    min_distance_m: Option<f64>,
    max_speed_xy: Option<f64>,
    max_speed_up: Option<f64>,
    max_speed_down: Option<f64>,
    max_acceleration: Option<f64>,
}

impl FleetLimits {
    /// Takes them out of a file of version 1, which leaves one of version 2.
    pub fn take_from(file: &mut DeTable) -> Result<Self, toml::de::Error> {
        let table = match file.get_mut("fleet").map(|fleet| fleet.get_mut()) {
            Some(DeValue::Table(fleet)) => fleet.remove("limits"),
            _ => None,
        };
        table.map_or(Ok(Self::default()), |table| Self::deserialize(ValueDeserializer::from(table)))
    }

    /// Joins them to a fleet's limits. Of two values the stricter counts, so that both are kept.
    pub fn merge_into(self, fleet: &mut FleetChoice, limits: &mut StatedLimits, has_steps: bool) {
        let planned = StatedLimits {
            min_distance_m: self.min_distance_m,
            max_speed_xy: self.max_speed_xy,
            max_speed_up: self.max_speed_up,
            max_speed_down: self.max_speed_down,
            max_acceleration_xy: self.max_acceleration,
            max_acceleration_z: self.max_acceleration,
            ..StatedLimits::default()
        };
        // A looser limit that was only checked against must not make the flights faster or closer now.
        let usual = Fleet::default();
        let flown = planned.or(usual.limits);
        *limits =
            limits.zip(planned.zip(flown, |_, stated, flown| (stated, flown)), |key, checked, (stated, flown)| {
                let was_planned_to = has_steps && PLANNED_KEYS.contains(&key);
                let planned = stated.or(checked.and(was_planned_to.then_some(flown)));
                checked.into_iter().chain(planned).reduce(if key == "min_distance_m" { f64::max } else { f64::min })
            });
        // The spacing did not follow the least distance then. It stays as it was, unless it is too tight for it.
        let spacing_m = fleet.spacing_m.unwrap_or(usual.spacing_m);
        if fleet.within(*limits).spacing_m != spacing_m {
            fleet.spacing_m = Some(spacing_m);
        }
        if fleet.within(*limits).validate().is_err() {
            fleet.spacing_m = None;
        }
    }
}
