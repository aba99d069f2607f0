//! What a table's heights mean, where neither its header nor the user says.

use rayon::prelude::*;

use super::LogDatum;
use super::columns::{Coordinates, PositionColumns};
use super::doubts::of_datum;
use super::samples::Vehicle;
use super::unplaced::Space;
use crate::formats::FormatError;
use crate::geodesy::Geodetic;
use crate::job::{Setting, Warning};
use crate::show::Doubt;

/// What the positions of sorted vehicles are measured from.
pub(super) fn settle(vehicles: &[Vehicle], position: &PositionColumns) -> Result<(Space, Option<Doubt>), FormatError> {
    /// An altitude that starts this near to 0 was set to 0 at the start.
    const ZERO_M: f64 = 1.0;
    /// A vehicle that starts higher than this may count from the sea instead.
    const HIGH_M: f64 = 150.0;
    let name = &position.columns[2].0.name;
    match position.coordinates {
        Coordinates::Local(_) if !position.states_vertical && lies_under_its_start(vehicles) => {
            let why = format!(
                "the flight lies under its start, so {name:?} may point down; \
                 give its axes as ned, or enu if it points up"
            );
            Err(FormatError::needs(&[Setting::LogAxes], why))
        }
        Coordinates::Local(_) => Ok((Space::Local, None)),
        Coordinates::Geographic(LogDatum::Ground) => Ok((Space::AboveGround, None)),
        Coordinates::Geographic(_) if position.states_vertical => Ok((Space::Earth, None)),
        Coordinates::Geographic(_) => {
            let starts =
                vehicles.par_iter().filter_map(|vehicle| Geodetic::from_ecef(vehicle.positions.0.first()?.1.get()));
            let starts_m = starts.map(Geodetic::above_sea_m);
            if !starts_m.clone().any(|start_m| start_m.abs() < ZERO_M) {
                return Ok((Space::Earth, None));
            }
            // By the sea this is right too, and elsewhere it keeps the site from being put at sea level.
            let cause = format!("{name:?} starts at 0 for some vehicles, and above {HIGH_M} m for others.");
            Ok((Space::AboveGround, starts_m.any(|start_m| start_m > HIGH_M).then(|| of_datum(cause))))
        }
    }
}

/// How the position was understood, once its space is settled.
pub(super) fn explain(PositionColumns { coordinates, explanation, .. }: &PositionColumns, space: Space) -> Warning {
    let above = match coordinates {
        Coordinates::Local(_) => return Warning::assumed(explanation, &[Setting::LengthUnit, Setting::LogAxes]),
        Coordinates::Geographic(LogDatum::Ground) => "the ground",
        Coordinates::Geographic(_) if space == Space::AboveGround => "the ground, as it starts at 0",
        Coordinates::Geographic(LogDatum::Sea) => "sea level",
        Coordinates::Geographic(LogDatum::Ellipsoid) => "the ellipsoid",
    };
    Warning::assumed(format!("{explanation} above {above}"), &[Setting::LengthUnit, Setting::LogDatum])
}

/// Whether local vehicles go below both their start and 0, and hardly above their start.
fn lies_under_its_start(vehicles: &[Vehicle]) -> bool {
    /// Less is the drift of a vehicle that stands still.
    const MIN_DEPTH_M: f64 = 0.5;
    let depth_and_rise_m = |vehicle: &Vehicle| {
        let positions = &vehicle.positions.0;
        let some = positions.iter().step_by(positions.len() / 100 + 1).chain(positions.last());
        let mut heights_m = some.map(|sample| sample.1.get().z);
        let start_m = heights_m.next().unwrap_or_default();
        heights_m.map(|z_m| (start_m.min(0.0) - z_m, z_m - start_m)).fold((0.0, 0.0), greater)
    };
    let (depth_m, rise_m) =
        vehicles.iter().step_by(vehicles.len() / 1000 + 1).map(depth_and_rise_m).fold((0.0, 0.0), greater);
    depth_m > MIN_DEPTH_M && rise_m < depth_m / 4.0
}

fn greater(a: (f64, f64), b: (f64, f64)) -> (f64, f64) {
    (a.0.max(b.0), a.1.max(b.1))
}
