//! What the lights of a flight show, on a timeline apart from its legs.

use std::sync::Arc;

use super::colour::blend;
use super::cruise::{Cruise, Hues};
use crate::show::Lights;

/// An effect that runs between two times. Its last colours hold until the next one starts.
#[derive(Clone, Debug)]
pub(super) struct LightSpan {
    pub start_s: f64,
    pub end_s: f64,
    pub effect: Effect,
}

#[derive(Clone, Debug)]
pub(super) enum Effect {
    /// Evenly, from one colour of each drone to another.
    Fade {
        ends: [Arc<Vec<[u8; 3]>>; 2],
        duration_s: f64,
    },
    Cruise(Arc<Cruise>),
}

impl LightSpan {
    pub fn at(&self, time_s: f64) -> Colours {
        let elapsed_s = (time_s.min(self.end_s) - self.start_s).max(0.0);
        match &self.effect {
            Effect::Fade { ends, duration_s } => {
                Colours::Fade { ends: ends.clone(), share: (elapsed_s / duration_s) as f32 }
            }
            Effect::Cruise(cruise) => Colours::Cruise(cruise.hues_at(elapsed_s)),
        }
    }
}

/// An effect at one moment.
pub(super) enum Colours {
    Fade { ends: [Arc<Vec<[u8; 3]>>; 2], share: f32 },
    Cruise(Hues),
}

impl Colours {
    #[inline]
    pub fn of(&self, drone: usize) -> [u8; 3] {
        match self {
            Self::Fade { ends: [from, to], share } => blend(from[drone], to[drone], *share),
            Self::Cruise(hues) => hues.light(drone),
        }
    }
}

/// Gives each drone's fades, as the keys of a show.
pub(super) fn light_keys(spans: &[LightSpan]) -> impl Fn(usize) -> Lights {
    let ends = spans.iter().flat_map(|span| [span.start_s, span.end_s].map(|time_s| (time_s, span.at(time_s))));
    let ends: Vec<_> = ends.collect();
    move |drone| {
        let mut lights = Lights::default();
        ends.iter().for_each(|(time_s, colours)| lights.fade_to(*time_s, colours.of(drone)));
        lights.shrink_to_fit();
        lights
    }
}
