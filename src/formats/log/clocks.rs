//! Times from two clocks: the vehicle's own, which has the true steps, and a shared one, which says when it started.

use glam::DVec2;

/// No link holds a message for longer; a larger difference is one of the clocks being set.
const MAX_HELD_S: f64 = 30.0;
/// A message may be overtaken by those that are sent this much later.
const MAX_OVERTAKEN_S: f64 = 5.0;
/// No vehicle reboots faster than this.
const MIN_REBOOT_S: f64 = 2.0;
/// In seconds per second. Real clocks drift far less, and simulators that run in real time a little less.
const MAX_DRIFT: f64 = 0.05;

/// What a log's times count from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clock {
    /// Unix seconds.
    Utc,
    /// Unix seconds, from dates that name no time zone.
    Zoneless,
    TimeOfDay,
    /// Some moment that the file does not give.
    Elapsed,
    /// A moment that is, or may be, another for each vehicle.
    EachVehicle,
}

impl Clock {
    pub fn is_dated(self) -> bool {
        matches!(self, Self::Utc | Self::Zoneless)
    }
}

/// What the shared clock and the vehicle's own read for one report.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stamp {
    pub time_s: f64,
    pub own_s: f64,
}

impl Stamp {
    fn offset_s(&self) -> f64 {
        self.time_s - self.own_s
    }
}

/// Splits reports, which are in the order of the shared clock, where the vehicle's clock starts again.
/// `tick_s` is as for [`align`].
pub(crate) fn boots<T>(mut reports: &mut [(Stamp, T)], tick_s: f64) -> Vec<&mut [(Stamp, T)]> {
    // A delay passes, but after a reboot the offset never comes down again.
    let (mut boots, mut least_later_s) = (Vec::new(), f64::INFINITY);
    for at in (1..reports.len()).rev() {
        let (before, after) = (reports[at - 1].0, reports[at].0);
        least_later_s = least_later_s.min(after.offset_s());
        let step_s = after.own_s - before.own_s;
        if step_s < -MAX_OVERTAKEN_S || least_later_s - before.offset_s() > MIN_REBOOT_S + tick_s + MAX_DRIFT * step_s {
            let (earlier, boot) = reports.split_at_mut(at);
            boots.push(boot);
            (reports, least_later_s) = (earlier, f64::INFINITY);
        }
    }
    boots.push(reports);
    boots
}

/// What is still uncertain once the two clocks are aligned.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Alignment {
    /// The shared clock's seconds in one of the vehicle's, where they are far from the same, as in a simulator.
    pub odd_pace: Option<f64>,
    /// How far off the start may be, as the shared clock is rounded to ticks.
    pub slack_s: f64,
}

impl Alignment {
    pub fn and(self, other: Self) -> Self {
        Self { odd_pace: self.odd_pace.or(other.odd_pace), slack_s: self.slack_s.max(other.slack_s) }
    }
}

/// Corrects the shared times of reports, so that they advance as the vehicle's own clock does.
///
/// A `tick_s` of 0 says that the shared times are those of arrival, so that the least delayed are right. Otherwise
/// they were cut to whole ticks, and those just after a tick are right.
pub(crate) fn align<T: PartialEq>(reports: &mut [(Stamp, T)], tick_s: f64) -> Alignment {
    boots(reports, tick_s).into_iter().map(|boot| align_boot(boot, tick_s)).fold(Alignment::default(), Alignment::and)
}

fn align_boot<T: PartialEq>(boot: &mut [(Stamp, T)], tick_s: f64) -> Alignment {
    let unaligned = Alignment { odd_pace: None, slack_s: tick_s };
    let [(first, _), .., (last, _)] = *boot else { return unaligned };
    // Simple senders leave their clock at 0, and some tables round it.
    let stalls = boot.windows(2).filter(|pair| pair[0].0.own_s == pair[1].0.own_s && pair[0].1 != pair[1].1).count();
    if stalls * 100 > boot.len() || first.own_s == last.own_s {
        return unaligned;
    }
    let sign = if tick_s > 0.0 { -1.0 } else { 1.0 };
    let point = |stamp: &Stamp| DVec2::new(stamp.own_s - first.own_s, sign * (stamp.offset_s() - first.offset_s()));
    let mut points: Vec<_> = boot.iter().map(|(stamp, _)| point(stamp)).collect();
    let mean = points.iter().sum::<DVec2>() / points.len() as f64;
    let (least_s, most_s) = points.iter().fold((0.0, 0.0), |(least, most), at| (at.y.min(least), at.y.max(most)));
    // Drift is believed only where it explains far more of the offsets than delays do.
    let is_long = boot.len() >= 10 && last.time_s - first.time_s > MIN_REBOOT_S + 10.0 * tick_s;
    let fits_better = |&(at_0_s, drift): &(f64, f64)| {
        let delay_s = mean.y - (at_0_s + drift * mean.x);
        is_long && mean.y - least_s > 1.5 * delay_s + 0.02
    };
    let (at_0_s, drift) = line_under(&mut points, mean.x).filter(fits_better).unwrap_or((least_s, 0.0));
    for (stamp, _) in boot {
        let at = point(stamp);
        let delay_s = at.y - (at_0_s + drift * at.x);
        if delay_s < MAX_HELD_S + tick_s {
            stamp.time_s -= sign * delay_s;
        }
    }
    let odd_pace = (drift.abs() > MAX_DRIFT).then_some(1.0 + sign * drift);
    Alignment { odd_pace, slack_s: (tick_s - (most_s - least_s)).max(0.0) }
}

/// The height at 0 and the slope of the line that lies under all points and is highest at `x`: the side of their
/// lower convex hull there.
fn line_under(points: &mut [DVec2], x: f64) -> Option<(f64, f64)> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull: Vec<DVec2> = Vec::new();
    for &point in &*points {
        while matches!(hull[..], [.., a, b] if (b - a).perp_dot(point - a) <= 0.0) {
            hull.pop();
        }
        hull.push(point);
    }
    let side = hull.windows(2).find(|side| side[1].x >= x && side[1].x > side[0].x)?;
    let slope = (side[1].y - side[0].y) / (side[1].x - side[0].x);
    Some((side[0].y - slope * side[0].x, slope))
}
