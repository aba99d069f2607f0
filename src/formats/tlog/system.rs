//! What the messages of one MAVLink system say about its vehicle.

use glam::{Quat, Vec3};

use super::frame::{Frame, Message};
use crate::formats::log::facing::local_from_drone;
use crate::geodesy::{Geodetic, geoid_height_m};

/// For this long an ATTITUDE is preferred to the bare heading that comes with a position.
const ATTITUDE_LASTS_S: f64 = 3.0;
/// The `MAV_TYPE`s of an antenna tracker, ground station, companion, gimbal, ADS-B, camera, charger and GPS.
const BYSTANDER_TYPES: [u8; 8] = [5, 6, 18, 26, 27, 30, 31, 41];

/// News of a vehicle.
#[derive(Debug)]
pub(crate) enum News {
    Fix(Fix),
    /// Within east, north and up.
    Rotation(Quat),
    /// In percent.
    Battery(Option<u8>),
    /// The positions so far were those of a ground station or the like.
    NotAVehicle,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fix {
    pub place: Geodetic,
    pub above_home_m: f64,
    pub home_above_sea_m: f64,
    /// In m/s.
    pub speed: f32,
    /// From the heading, for a vehicle that sends no attitude.
    pub rotation: Option<Quat>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct System {
    /// The component whose positions count. Gimbals and companions share the system's id.
    autopilot: Option<u8>,
    /// Components whose heartbeat says that they are not the vehicle.
    bystanders: Vec<u8>,
    attitude_heard_s: Option<f64>,
    /// Whether an autopilot's heartbeat says that it is a vehicle.
    pub is_vehicle: bool,
}

impl System {
    pub fn hear(&mut self, frame: &Frame, time_s: f64) -> Option<News> {
        const USUAL_AUTOPILOT: u8 = 1;
        let sender = frame.component;
        if let Message::Heartbeat(kind) = frame.message {
            self.bystanders.retain(|&bystander| bystander != sender);
            if !BYSTANDER_TYPES.contains(&kind) {
                self.is_vehicle |= sender == USUAL_AUTOPILOT;
                return None;
            }
            self.bystanders.push(sender);
            return self.autopilot.take_if(|autopilot| *autopilot == sender).map(|_| News::NotAVehicle);
        }
        if self.bystanders.contains(&sender)
            || (sender != USUAL_AUTOPILOT && sender != self.autopilot.unwrap_or(sender))
        {
            return None;
        }
        match &frame.message {
            Message::Position(position) if (position.lat, position.lon) != (0, 0) => {
                let (lat_deg, lon_deg) = (f64::from(position.lat) / 1e7, f64::from(position.lon) / 1e7);
                let height_m = f64::from(position.alt) / 1e3 + geoid_height_m(lat_deg, lon_deg);
                let place = Geodetic::new(lat_deg, lon_deg, height_m).ok()?;
                self.autopilot = Some(sender);
                let has_attitude = self.attitude_heard_s.is_some_and(|heard_s| time_s - heard_s < ATTITUDE_LASTS_S);
                let heading = (position.hdg <= 36_000 && !has_attitude).then(|| f32::from(position.hdg) / 100.0);
                Some(News::Fix(Fix {
                    place,
                    above_home_m: f64::from(position.relative_alt) / 1e3,
                    home_above_sea_m: (f64::from(position.alt) - f64::from(position.relative_alt)) / 1e3,
                    speed: Vec3::from(position.velocity.map(f32::from)).length() / 100.0,
                    rotation: heading.map(|degrees| local_from_drone(degrees.to_radians(), 0.0, 0.0)),
                }))
            }
            Message::Attitude(angles) => {
                let rotation =
                    Some(local_from_drone(angles.yaw, angles.pitch, angles.roll)).filter(|q| q.is_finite())?;
                self.attitude_heard_s = Some(time_s);
                Some(News::Rotation(rotation))
            }
            &Message::Battery(percent) => Some(News::Battery(u8::try_from(percent).ok().filter(|&left| left <= 100))),
            _ => None,
        }
    }
}
