//! Which way a logged or live vehicle faces.

use glam::{DVec3, Quat};

use crate::geodesy::SiteFrame;
use crate::show::{Attitude, Turns, quarter_turn_right};

/// A drone's rotation within east, north and up, from an aircraft's angles in radians: heading clockwise from
/// north, pitch with the nose up, and roll with the right side down.
#[inline]
pub(crate) fn local_from_drone(heading: f32, pitch: f32, roll: f32) -> Quat {
    let level = Quat::from_rotation_z(-heading);
    if pitch == 0.0 && roll == 0.0 { level } else { level * Quat::from_rotation_x(pitch) * Quat::from_rotation_y(roll) }
}

/// Finds the direction of travel, and is not fooled by the wander of a hovering vehicle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Course {
    from: DVec3,
    since_s: f64,
    min_move_m: f32,
}

impl Course {
    const MIN_LEG_S: f64 = 0.5;
    /// A vehicle that needs longer than this to move `min_move_m` is only drifting.
    const MAX_LEG_S: f64 = 5.0;

    /// Satellite positions wander more than those of a simulator or of motion capture.
    pub fn new(time_s: f64, position: DVec3, on_earth: bool) -> Self {
        Self { from: position, since_s: time_s, min_move_m: if on_earth { 1.0 } else { 0.2 } }
    }

    /// The level rotation within east, north and up that faces along the way, if the vehicle has clearly moved.
    /// `frame_from_local` turns east, north and up at `position` into the frame of the positions.
    #[inline]
    pub fn advance(&mut self, time_s: f64, position: DVec3, frame_from_local: Quat) -> Option<Quat> {
        if time_s - self.since_s < Self::MIN_LEG_S {
            return None;
        }
        let leg = (frame_from_local.inverse() * (position - self.from).as_vec3()).truncate();
        let has_moved = leg.length_squared() >= self.min_move_m.powi(2);
        if has_moved || time_s - self.since_s > Self::MAX_LEG_S {
            (self.from, self.since_s) = (position, time_s);
        }
        if has_moved { Some(Quat::from_rotation_arc_2d(glam::Vec2::Y, leg.try_normalize()?)) } else { None }
    }
}

/// The east, north and up axes at a vehicle. They are recomputed only when it has moved far enough to matter.
pub(crate) struct LocalAxes {
    site: Option<SiteFrame>,
    found_at: DVec3,
    enu_from_local: Quat,
}

impl LocalAxes {
    /// The vertical turns by 0.005 degrees over this distance.
    const GOOD_FOR_M: f64 = 500.0;

    pub fn new(site: Option<SiteFrame>) -> Self {
        Self { site, found_at: DVec3::ZERO, enu_from_local: Quat::IDENTITY }
    }

    /// Turns east, north and up at `enu` into the site's.
    #[inline]
    fn enu_from_local(&mut self, enu: DVec3) -> Quat {
        if let Some(site) = &self.site
            && enu.distance_squared(self.found_at) > Self::GOOD_FOR_M.powi(2)
        {
            (self.found_at, self.enu_from_local) = (enu, Quat::from_mat3(&site.local_axes_at(enu).as_mat3()));
        }
        self.enu_from_local
    }

    /// Turns east, north and up at `enu` into the show's axes.
    #[inline]
    pub fn show_from_local(&mut self, enu: DVec3) -> Quat {
        quarter_turn_right() * self.enu_from_local(enu)
    }
}

/// The attitude of a vehicle that faces along its track, built from its positions in order.
pub(crate) struct AlongTrack {
    axes: LocalAxes,
    turns: Turns,
    course: Option<Course>,
    /// `None` until it first moves, so that it waits facing the way it will go.
    heading: Option<Quat>,
    /// When the heading was last found.
    moved_s: f64,
    /// The last position's time and axes.
    last: (f64, Quat),
}

impl AlongTrack {
    /// A corner between sparse positions is turned in twice this time.
    const HALF_TURN_S: f64 = 0.25;

    pub fn new(site: Option<SiteFrame>) -> Self {
        let last = (0.0, Quat::IDENTITY);
        Self { axes: LocalAxes::new(site), turns: Turns::default(), course: None, heading: None, moved_s: 0.0, last }
    }

    #[inline]
    pub fn pass(&mut self, time_s: f64, enu: DVec3, after_gap: bool) {
        let enu_from_local = self.axes.enu_from_local(enu);
        let (last_s, last_axes) = std::mem::replace(&mut self.last, (time_s, enu_from_local));
        let mut face = |time_s, axes, heading| self.turns.turn_to(time_s, quarter_turn_right() * axes * heading);
        let (Some(course), false) = (&mut self.course, after_gap) else {
            if self.course.is_some() {
                let heading = self.heading.unwrap_or_default();
                face(last_s, last_axes, heading);
                face(time_s, enu_from_local, heading);
            }
            self.course = Some(Course::new(time_s, enu, self.axes.site.is_some()));
            return;
        };
        let Some(heading) = course.advance(time_s, enu, enu_from_local) else { return };
        let paused = last_s - std::mem::replace(&mut self.moved_s, time_s) > Course::MIN_LEG_S;
        if let Some(held) = self.heading.replace(heading)
            && paused
        {
            face(last_s - Self::HALF_TURN_S, last_axes, held);
        }
        if time_s - last_s > 2.0 * Self::HALF_TURN_S {
            face(last_s + Self::HALF_TURN_S, last_axes, heading);
            face(time_s - Self::HALF_TURN_S, enu_from_local, heading);
        } else {
            face(time_s, enu_from_local, heading);
        }
    }

    pub fn finish(mut self) -> Attitude {
        self.turns.turn_to(self.last.0, quarter_turn_right() * self.last.1 * self.heading.unwrap_or_default());
        self.turns.shrink_to_fit();
        Attitude::Logged(self.turns)
    }
}
