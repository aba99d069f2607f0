//! What is left out of a CZML file although it may have flown.

use std::collections::HashSet;

use glam::DVec3;

use super::property::Source;
use super::{Document, Entity};
use crate::geodesy::Geodetic;
use crate::show::Doubt;

/// `moving` are the vehicles' entities, in order, and `early_s` is how long before the clock their positions start.
pub(super) fn find(document: &Document, moving: &[usize], starts: &[DVec3], lowest_m: f64, early_s: f64) -> Vec<Doubt> {
    /// What lies this far under every vehicle is on the ground.
    const BELOW_M: f64 = 2.5;
    const LEVEL_M: f64 = 0.5;
    let cell = |point: &DVec3| point.round().as_ivec3();
    let pads: HashSet<_> = starts.iter().map(cell).collect();
    let is_on_ground = |point: DVec3| {
        let Some(Geodetic { height_m, .. }) = Geodetic::from_ecef(point) else { return false };
        // A mark on the map is given the height 0.
        height_m.abs() < 0.01
            || height_m < lowest_m - BELOW_M
            || (height_m < lowest_m + LEVEL_M && pads.contains(&cell(&point)))
    };
    let may_hover = |entity: &Entity| {
        let mut sources = entity.position.layers.iter().map(|layer| &layer.source);
        (entity.has_body || !entity.has_label)
            && sources.any(|source| match source {
                Source::Fixed(value) => !is_on_ground(DVec3::from_slice(value)),
                Source::Samples(_) | Source::Nothing => true,
                Source::Reference(id) => !document.by_id.contains_key(id),
            })
    };
    let first = |fits: &dyn Fn(&Entity, bool) -> bool, cause: &str, remedy: &str| {
        let mut entities = document.entities.iter().enumerate();
        let (_, entity) = entities.find(|(index, entity)| fits(entity, moving.binary_search(index).is_ok()))?;
        Some(Doubt::new(format!("{:?} {cause}.", format!("{:.60}", entity.id)), remedy))
    };
    let found = [
        first(
            &|entity, moves| !moves && may_hover(entity),
            "has no positions over time and is not checked, but may be a vehicle that hovers",
            "Give its position an interval if it is a vehicle, or else remove it.",
        ),
        first(&|entity, _| entity.was_deleted, "is deleted by a later packet, with its flight", "Remove that packet."),
        first(
            &|entity, moves| moves && entity.is_relative_to_ground,
            "has heights above the ground, which are read as above the ellipsoid",
            "Export heights above the ellipsoid, without a heightReference.",
        ),
        (early_s > 1e-3).then(|| {
            let cause =
                format!("The first {early_s:.1} s of positions lie before its clock starts, and are not checked.");
            Doubt::new(cause, "Start the clock's interval at the first position.")
        }),
    ];
    found.into_iter().flatten().collect()
}
