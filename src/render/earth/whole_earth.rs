//! The built-in picture of the whole Earth, decoded only once the camera climbs towards needing it.

use std::sync::mpsc::{Receiver, channel};

use super::Loading;
use crate::model::Mipmaps;

static JPEG: &[u8] = include_bytes!("../../../assets/earth-blue-marble-4096.jpg");
/// A pixel of it is 10 km wide, so between these heights it gives way to a plain ground.
const FADE_M: (f64, f64) = (70_000.0, 600_000.0);
const DECODE_ABOVE_M: f64 = 5_000.0;

#[derive(Default)]
pub(super) enum WholeEarth {
    #[default]
    Unwanted,
    Decoding(Receiver<Mipmaps>),
    Delivered,
}

impl WholeEarth {
    /// The picture, on the one call that finds it ready.
    pub fn poll(&mut self, eye_height_m: f64, loading: &Loading) -> Option<Mipmaps> {
        let wake = loading.wake().cloned();
        let waits = wake.is_none();
        if matches!(self, Self::Unwanted) && eye_height_m > if waits { FADE_M.0 } else { DECODE_ABOVE_M } {
            let (sender, receiver) = channel();
            std::thread::spawn(move || {
                let picture = image::load_from_memory(JPEG).expect("the built-in picture is a JPEG");
                sender.send(Mipmaps::new(picture.into_rgba8(), false)).ok();
                wake.inspect(|wake| wake());
            });
            *self = Self::Decoding(receiver);
        }
        let Self::Decoding(receiver) = self else { return None };
        let picture = if waits { receiver.recv().ok()? } else { receiver.try_recv().ok()? };
        *self = Self::Delivered;
        Some(picture)
    }

    /// How much of the ground's colour it gives, from 0 to 1.
    pub fn share(&self, eye_height_m: f64) -> f32 {
        let share = (eye_height_m / FADE_M.0).max(1.0).log(FADE_M.1 / FADE_M.0).min(1.0) as f32;
        if matches!(self, Self::Delivered) { share * share * (3.0 - 2.0 * share) } else { 0.0 }
    }
}
