//! One live vehicle, and its smooth motion between updates.

use std::sync::Arc;

use glam::{DVec3, Quat};

use super::STALE_AFTER;
use crate::Drone;
use crate::formats::log::facing::Course;
use crate::geodesy::{EQUATORIAL_RADIUS_M, Geodetic, SiteFrame};

/// What a link heard. What is `None` stays as it was.
#[derive(Clone, Debug, Default)]
pub(super) struct Update {
    pub name: Arc<str>,
    /// Seconds since the fleet started.
    pub time_s: f64,
    pub place: Option<Place>,
    /// Height above the take-off point, where the link reports it.
    pub above_home_m: Option<f64>,
    /// Within east, north and up at the vehicle.
    pub rotation: Option<Quat>,
    pub light: Option<[u8; 3]>,
    pub speed: Option<f32>,
    pub battery: Option<u8>,
    /// The sender has turned out not to be a vehicle.
    pub withdrawn: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Place {
    Earth(Geodetic),
    /// East, north and up of whatever the site is.
    Site(DVec3),
}

/// A value on its way to the one last reported.
///
/// It sets out from where it is shown, so it never jumps, and it takes longer than the usual wait for the next
/// update, so it never stops for one that is a little late. Nor does it show a place that was not reached.
#[derive(Clone, Copy, Debug)]
struct Glide<T> {
    from: T,
    to: T,
    start_s: f64,
    /// The usual time between updates; 0 until it is known.
    step_s: f64,
}

impl<T: Copy> Glide<T> {
    const STEPS: f64 = 1.5;

    fn resting(value: T, time_s: f64) -> Self {
        Self { from: value, to: value, start_s: time_s, step_s: 0.0 }
    }

    fn end_s(&self) -> f64 {
        self.start_s + Self::STEPS * self.step_s
    }

    fn at(&self, time_s: f64, mix: impl Fn(T, T, f64) -> T) -> T {
        if time_s >= self.end_s() || self.step_s == 0.0 {
            return self.to;
        }
        mix(self.from, self.to, ((time_s - self.start_s) / (Self::STEPS * self.step_s)).max(0.0))
    }

    fn aim(&mut self, to: T, time_s: f64, mix: impl Fn(T, T, f64) -> T) {
        let waited_s = (time_s - self.start_s).max(0.0);
        *self = if waited_s > STALE_AFTER.as_secs_f64() {
            Self::resting(to, time_s)
        } else {
            let step_s = if self.step_s == 0.0 { waited_s } else { self.step_s + 0.2 * (waited_s - self.step_s) };
            Self { from: self.at(time_s, mix), to, start_s: time_s, step_s }
        };
    }
}

fn turn(from: Quat, to: Quat, share: f64) -> Quat {
    from.lerp(to, share as f32)
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Vehicle {
    /// Whether its frame is Earth-centred, and not the site's.
    on_earth: bool,
    position: Glide<DVec3>,
    frame_from_local: Quat,
    local_from_drone: Glide<Quat>,
    course: Course,
    /// The time and position from which speed is measured, where it is not reported.
    paced_from: (f64, DVec3),
    /// As last reported.
    above_home_m: Option<f64>,
    pub rotation: Option<Quat>,
    pub light: Option<[u8; 3]>,
    pub speed: Option<f32>,
    pub battery: Option<u8>,
    pub withdrawn: bool,
}

impl Vehicle {
    /// A vehicle exists from its first position.
    pub fn new(update: &Update) -> Option<Self> {
        let (on_earth, position, frame_from_local) = locate(update.place?);
        let mut vehicle = Self {
            on_earth,
            position: Glide::resting(position, update.time_s),
            frame_from_local,
            local_from_drone: Glide::resting(update.rotation.unwrap_or_default(), update.time_s),
            course: Course::new(update.time_s, position, on_earth),
            paced_from: (update.time_s, position),
            above_home_m: None,
            rotation: None,
            light: None,
            speed: None,
            battery: None,
            withdrawn: false,
        };
        vehicle.note(update);
        Some(vehicle)
    }

    pub fn apply(&mut self, update: &Update) {
        const PACE_OVER_S: f64 = 0.5;
        let time_s = update.time_s;
        let mut rotation = update.rotation;
        if let Some((on_earth, position, frame_from_local)) = update.place.map(locate) {
            if on_earth != self.on_earth {
                *self = Self::new(update).unwrap_or(*self);
                return;
            }
            self.position.aim(position, time_s, DVec3::lerp);
            self.frame_from_local = frame_from_local;
            if self.rotation.is_none() {
                rotation = rotation.or(self.course.advance(time_s, position, frame_from_local));
            }
            let (since_s, from) = self.paced_from;
            if time_s - since_s >= PACE_OVER_S {
                self.speed = Some((position.distance(from) / (time_s - since_s)) as f32);
                self.paced_from = (time_s, position);
            }
        }
        if let Some(rotation) = rotation {
            // After a long hover there is no usual wait, but the turn should still be seen.
            self.local_from_drone.start_s = self.local_from_drone.start_s.max(time_s - 1.0);
            self.local_from_drone.aim(rotation, time_s, turn);
        }
        self.note(update);
    }

    /// The time of its last position.
    pub fn heard_s(&self) -> f64 {
        self.position.start_s
    }

    /// When it comes to rest, unless there is more news.
    pub fn rests_s(&self) -> f64 {
        self.position.end_s().max(self.local_from_drone.end_s())
    }

    /// Whether it is all but still on the ground: at its home's height, or else at that of the site. It is at `enu`.
    pub fn is_grounded(&self, enu: DVec3) -> bool {
        /// A barometer drifts by metres; a simulator or motion capture is exact.
        const NEAR_HOME_M: f64 = 2.5;
        const NEAR_SITE_M: f64 = 0.5;
        const STILL_M_PER_S: f32 = 0.5;
        let earth_falls_m =
            if self.on_earth { enu.truncate().length_squared() / (2.0 * EQUATORIAL_RADIUS_M) } else { 0.0 };
        let is_low = self.above_home_m.map_or((enu.z + earth_falls_m).abs() < NEAR_SITE_M, |m| m.abs() < NEAR_HOME_M);
        is_low && self.speed.is_none_or(|speed| speed < STILL_M_PER_S)
    }

    pub fn drone_at(&self, time_s: f64, site: &SiteFrame, enu_from_ecef: Quat) -> Drone {
        let position = self.position.at(time_s, DVec3::lerp);
        let rotation = self.frame_from_local * self.local_from_drone.at(time_s, turn);
        Drone {
            position: if self.on_earth { site.enu_from_ecef(position) } else { position },
            rotation: if self.on_earth { enu_from_ecef * rotation } else { rotation },
            light: self.light.unwrap_or([255; 3]),
            present: !self.withdrawn,
        }
    }

    fn note(&mut self, update: &Update) {
        self.above_home_m = update.above_home_m.or(self.above_home_m);
        self.rotation = update.rotation.or(self.rotation);
        self.light = update.light.or(self.light);
        self.speed = update.speed.or(self.speed);
        self.battery = update.battery.or(self.battery);
        self.withdrawn = update.withdrawn || (self.withdrawn && update.place.is_none());
    }
}

/// Whether the place's frame is Earth-centred, the position in that frame, and east, north and up there.
fn locate(place: Place) -> (bool, DVec3, Quat) {
    match place {
        Place::Earth(place) => (true, place.to_ecef(), Quat::from_mat3(&place.ecef_from_enu_axes().as_mat3())),
        Place::Site(enu) => (false, enu, Quat::IDENTITY),
    }
}
