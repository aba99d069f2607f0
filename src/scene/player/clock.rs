use std::ops::RangeInclusive;

use crate::show::Cue;

/// The time of a scene's drones. A model's rotors have a clock of their own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    time_s: f64,
    end_s: Option<f64>,
    rate: f64,
    is_playing: bool,
}

impl Clock {
    /// How long a [step](Clock::step) is.
    pub const FRAME_S: f64 = 1.0 / 30.0;
    /// The rates that it can run at.
    pub const RATES: RangeInclusive<f64> = 0.01..=1000.0;

    /// Playing from 0.
    pub(super) fn until(end_s: Option<f64>) -> Self {
        Self { time_s: 0.0, end_s, rate: 1.0, is_playing: true }
    }

    /// Seconds from the start.
    pub fn time_s(&self) -> f64 {
        self.time_s
    }

    /// When the show ends. A cruise and a live fleet have no end, and so no timeline.
    pub fn end_s(&self) -> Option<f64> {
        self.end_s
    }

    /// Seconds of the show for each real second.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// Whether it runs. It stops by itself at the end.
    pub fn is_playing(&self) -> bool {
        self.is_playing
    }

    /// Plays or pauses. At the end, playing starts again from 0.
    pub fn set_playing(&mut self, is_playing: bool) {
        if is_playing && self.is_at_end() {
            self.time_s = 0.0;
        }
        self.is_playing = is_playing;
    }

    /// Sets the rate, within [`Clock::RATES`].
    pub fn set_rate(&mut self, rate: f64) {
        if !rate.is_nan() {
            self.rate = rate.clamp(*Self::RATES.start(), *Self::RATES.end());
        }
    }

    /// Goes to a time of the show. Without an end it only goes forwards, as a flight forgets its past.
    pub fn seek(&mut self, time_s: f64) {
        if time_s.is_finite() {
            self.time_s = self.end_s.map_or(time_s.max(self.time_s), |end_s| time_s.min(end_s).max(0.0));
        }
    }

    /// Goes to the next cue, or to the one before. Past the last or first it goes to the end or start.
    pub(super) fn seek_cue(&mut self, cues: &[Cue], forwards: bool) {
        let Some(end_s) = self.end_s else { return };
        // Without some slack, going back while playing would always find the cue just passed.
        let (now_s, slack_s) = (self.time_s, if self.is_playing { 0.5 } else { 0.0 });
        let mut times_s = cues.iter().map(|cue| cue.time_s);
        self.seek(match forwards {
            true => times_s.find(|&time_s| time_s > now_s).unwrap_or(end_s),
            false => times_s.rfind(|&time_s| time_s < now_s - slack_s).unwrap_or(0.0),
        });
    }

    /// Pauses, and goes some frames on or back.
    pub fn step(&mut self, frames: i32) {
        self.is_playing = false;
        self.seek(self.time_s + f64::from(frames) * Self::FRAME_S);
    }

    pub(super) fn run(&mut self, seconds: f64) {
        if self.is_playing {
            self.seek(self.time_s + seconds);
            self.is_playing = !self.is_at_end();
        }
    }

    /// Carries on in a show that was edited or read again.
    pub(super) fn set_end(&mut self, end_s: Option<f64>) {
        self.end_s = end_s;
        self.seek(self.time_s);
    }

    pub(super) fn restart(&mut self, end_s: Option<f64>) {
        *self = Self { rate: self.rate, ..Self::until(end_s) };
    }

    fn is_at_end(&self) -> bool {
        self.end_s.is_some_and(|end_s| self.time_s >= end_s)
    }
}
