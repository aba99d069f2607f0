//! What the flights alone leave open, so that the check cannot tell.

use super::motion::Kinematics;
use super::polynomial::Polynomial;
use super::separation::Separation;
use super::violation::Breach;
use super::wording::{GIVE_GROUND, sentence, worst};
use super::{LimitSource, Subject, absences};
use crate::job::Setting;
use crate::show::{Attitude, Basis, Doubt, Path};

pub(super) fn find(subject: &Subject, motion: &Kinematics, separation: &Separation) -> Vec<Doubt> {
    let Subject { show, limits, ground_m, .. } = subject;
    let closest = separation.unclear.iter().max_by(|a, b| a.1.badness.total_cmp(&b.1.badness).then(b.0.cmp(&a.0)));
    let pairs = closest.map(|&((_, pair), Breach { badness, t, .. })| {
        let [a, b] = pair.map(|id| show.name_of(id as usize));
        let (unless, remedy) = match ground_m {
            Some(_) => ("unless one has been taken away while it was not logging", absences::GIVE_POSITIONS),
            None => ("and may be hovering there", GIVE_GROUND),
        };
        let cause = format!("{a} and {b} are {:.3} m apart at {t:.2} s, {unless}", -badness);
        Doubt::new(sentence(cause, separation.unclear.len(), "pair"), remedy)
    });
    let corners = motion.unclear_corners.first().map(|&(id, t)| {
        let cause = format!(
            "{} turns too sharply at {t:.2} s, unless it eases off between rows that are too far apart to show it",
            show.name_of(id)
        );
        let remedy = "Export the show with at least one row a second.";
        Doubt::new(sentence(cause, motion.unclear_corners.len(), "drone"), remedy)
    });
    let altitude = (ground_m.is_none() && limits.max_altitude_m.source == LimitSource::Option)
        .then(|| Doubt::new("The log does not say where the ground is, so its altitude is unknown.", GIVE_GROUND));
    let has_unread_turns = || show.tracks.iter().any(|track| !matches!(track.attitude, Attitude::Yaw(_)));
    let yaw = (show.basis == Basis::Log && limits.max_yaw_rate.source == LimitSource::Option && has_unread_turns())
        .then(|| Doubt::new("The yaw rate of a log is not measured.", "Set no limit on the yaw rate."));
    let found = [under_ground(subject), pairs, corners, altitude, yaw];
    let found = absences::doubts(subject, &separation.approaches).into_iter().chain(found).flatten();
    show.doubts.iter().cloned().chain(found).collect()
}

/// Without terrain, flying under the level of the launch field may be flying into the ground, or off a roof.
fn under_ground(subject: &Subject) -> Option<Doubt> {
    /// Pads may lie this much under the origin, on a field that slopes.
    const MAX_SLOPE_M: f64 = 2.5;
    let Subject { show, level, .. } = subject;
    let ground_m = subject.ground_m?;
    let starts_m = show.tracks.iter().filter_map(|track| Some(level.height_m(track.path.ends()?[0])));
    let field_m = starts_m.fold(ground_m, f64::min).max(ground_m - MAX_SLOPE_M);
    let deepest = |path: &Path| {
        // Another's pad says nothing of the ground under this drone, unless it lands there.
        let own_m = path.ends()?.into_iter().map(|end| level.height_m(end)).fold(ground_m, f64::min);
        let floor_m = own_m.max(field_m) - super::vertical::height_tolerance_m(show.basis);
        let mut deepest: Option<(f64, f64)> = None;
        if path.hull().any(|point| level.height_m(point) < floor_m) {
            path.for_each_piece(path.start_s(), path.end_s(), &mut 0, |piece| {
                let height = Polynomial::new(piece.points.iter().map(|&point| level.height_m(point)));
                if let Some((m, share)) = height.least_under(deepest.map_or(floor_m, |deepest| deepest.0)) {
                    deepest = Some((m, piece.time_at(share)));
                }
            });
        }
        deepest.map(|(m, t)| (ground_m - m, t))
    };
    let describe = |depth_m: f64, t: f64| {
        format!("is {depth_m:.2} m under the level of the site at {t:.2} s, which may be underground")
    };
    let cause = worst(subject, deepest, describe)?;
    Some(Doubt::new(cause, "Give the site's terrain, or raise the flight.").until_given(&Setting::Terrain))
}
