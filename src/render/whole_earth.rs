//! The built-in picture of the whole Earth, decoded only once the camera climbs towards needing it.

use crate::job::{Task, Waker};
use crate::model::Mipmaps;

static JPEG: &[u8] = include_bytes!("../../assets/earth-blue-marble-4096.jpg");
/// A pixel of it is 10 km wide, so between these heights it fades in over the plain ground.
const FADE_M: (f64, f64) = (70_000.0, 600_000.0);
const DECODE_ABOVE_M: f64 = 5_000.0;

#[derive(Default)]
pub(super) enum WholeEarth {
    #[default]
    Unwanted,
    Decoding(Task<Mipmaps>),
    Uploaded,
}

impl WholeEarth {
    /// The picture, on the one call that finds it ready. Without a `waker` it is decoded at once when it is needed.
    pub fn poll(&mut self, eye_height_m: f64, waker: Option<&Waker>) -> Option<Mipmaps> {
        let picture = match (&mut *self, waker) {
            (Self::Uploaded, _) => return None,
            (_, None) => (eye_height_m > FADE_M.0).then(decode)?,
            (Self::Decoding(task), _) => task.take()?.ok()?,
            (Self::Unwanted, Some(waker)) => {
                if eye_height_m > DECODE_ABOVE_M {
                    *self = Self::Decoding(Task::started(waker, |_| decode()));
                }
                return None;
            }
        };
        *self = Self::Uploaded;
        Some(picture)
    }

    /// How much of the ground's colour it gives, from 0 to 1.
    pub fn share(&self, eye_height_m: f64) -> f32 {
        let share = (eye_height_m / FADE_M.0).max(1.0).log(FADE_M.1 / FADE_M.0).min(1.0) as f32;
        if matches!(self, Self::Uploaded) { share * share * (3.0 - 2.0 * share) } else { 0.0 }
    }
}

/// Its credit, if the camera is high enough to see it.
pub(super) fn credit(eye_height_m: f64) -> Option<&'static str> {
    (eye_height_m > FADE_M.0).then_some("Blue Marble: NASA Earth Observatory")
}

fn decode() -> Mipmaps {
    Mipmaps::new(image::load_from_memory(JPEG).expect("the built-in picture is a JPEG").into_rgba8(), false)
}
