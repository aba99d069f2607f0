use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::fleet::WAITING_HEIGHT_M;
use super::pace::Piece;
use super::transition::{Line, route};
use super::{Fleet, Formation, FormationError, ReadPoints, Step};
use crate::job::{Cancelled, Progress};
use crate::show::{Cue, Phases, Show, Track};

/// The most steps that a storyboard may have.
pub const MAX_STEPS: usize = 1_000;
/// The most that drones times steps may come to.
pub const MAX_DRONE_STEPS: usize = 8_000_000;

/// Above this many drones times steps, memory matters more than how smoothly a drone starts to lean.
const MAX_SMOOTH_DRONE_STEPS: usize = 500_000;
/// The light of drones that are taking off or landing.
const WAITING_LIGHT: [u8; 3] = [20, 50, 140];

/// A show as its designer states it: take off, form each step in turn, land.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Storyboard {
    /// Who flies it.
    pub fleet: Fleet,
    /// The formations, in order. Written, each is a `[[step]]`.
    #[serde(rename = "step")]
    pub steps: Vec<Step>,
}

impl Storyboard {
    /// Checks every setting, without opening any file.
    pub fn validate(&self) -> Result<(), FormationError> {
        self.fleet.validate()?;
        let most_steps = MAX_STEPS.min(MAX_DRONE_STEPS / self.fleet.count) as f64;
        FormationError::unless_within("the number of steps for this fleet", self.steps.len() as f64, 0.0..=most_steps)?;
        self.steps.iter().enumerate().try_for_each(|(index, step)| step.validate().map_err(|e| e.in_step(index)))
    }

    /// Plans and verifies every flight. `cues[i]` of the show is the moment at which step `i` stands formed.
    ///
    /// Drone `i` takes off from [`Fleet::homes`]`[i]`, and lands on whichever home is best placed for it.
    pub fn plan(&self, read_points: ReadPoints<'_>, progress: &Progress) -> Result<Show, FormationError> {
        self.validate()?;
        let limits = &self.fleet.limits;
        let form = |(index, step): (usize, &Step)| {
            step.formation(&self.fleet, read_points, progress).map_err(|error| error.in_step(index))
        };
        // Every file is read before any flight is planned, so that a mistake is reported at once.
        let formations = self.steps.iter().enumerate().map(form).collect::<Result<Vec<_>, _>>()?;

        let ground = Arc::new(Formation::new(self.fleet.homes()?.into_iter().map(|home| (home, WAITING_LIGHT))));
        let waiting = Arc::new(ground.moved(|home| home.with_z(WAITING_HEIGHT_M)));
        let few_keys = self.fleet.count * self.steps.len() > MAX_SMOOTH_DRONE_STEPS;
        let mut timeline = Timeline { legs: Vec::new(), now_s: 0.0, here: ground.clone() };
        let mut cues = Vec::new();
        timeline.fly([Line::new(ground, waiting.clone(), limits)], true);
        for (index, (step, formation)) in self.steps.iter().zip(formations).enumerate() {
            let lines = route(timeline.here.clone(), &formation, limits, progress).map_err(|e| e.in_step(index))?;
            timeline.fly(lines, few_keys);
            cues.push(Cue { name: step.name(), time_s: timeline.now_s });
            timeline.now_s += (step.hold_s * 1000.0).round() / 1000.0;
        }
        let (formed_s, over_s) = (cues.first().map_or(timeline.now_s, |cue| cue.time_s), timeline.now_s);
        timeline.fly(route(timeline.here.clone(), &waiting, limits, progress)?, few_keys);
        let landed = Arc::new(timeline.here.moved(|above| above.with_z(0.0)));
        timeline.fly([Line::new(timeline.here.clone(), landed, limits)], true);

        let [takeoff, show, landing] = [[0.0, formed_s], [formed_s, over_s], [over_s, timeline.now_s]].map(Some);
        let phases = Phases { takeoff, show, landing };
        Ok(Show { tracks: timeline.tracks(progress)?, cues, phases, limits: limits.map(Some), ..Show::default() })
    }
}

struct Timeline {
    legs: Vec<Leg>,
    now_s: f64,
    here: Arc<Formation>,
}

struct Leg {
    start_s: f64,
    line: Line,
    pieces: Vec<Piece>,
}

impl Timeline {
    fn fly(&mut self, lines: impl IntoIterator<Item = Line>, few_keys: bool) {
        for line in lines {
            let start_s = self.now_s;
            self.now_s += line.pace.duration_s();
            self.here = line.to.clone();
            self.legs.push(Leg { start_s, pieces: line.pace.pieces(few_keys), line });
        }
    }

    fn tracks(&self, progress: &Progress) -> Result<Vec<Track>, Cancelled> {
        const BATCH: usize = 4096;
        let pieces = self.legs.iter().flat_map(|leg| &leg.pieces);
        let keys = self.legs.len() + pieces.map(|piece| piece.controls.len() + 1).sum::<usize>();
        let mut tracks = vec![Track::default(); self.here.positions().len()];
        progress.begin("Writing paths", tracks.len() as u64);
        tracks.par_chunks_mut(BATCH).enumerate().try_for_each(|(batch, tracks)| {
            for (index, track) in (batch * BATCH..).zip(&mut *tracks) {
                track.path.reserve(keys);
                self.legs.iter().for_each(|leg| leg.add_to(track, index));
                track.lights.shrink_to_fit();
            }
            progress.advance(tracks.len() as u64)
        })?;
        Ok(tracks)
    }
}

impl Leg {
    fn add_to(&self, track: &mut Track, index: usize) {
        let Line { from, to, pace } = &self.line;
        let point = |share: f64| from.positions()[index].lerp(to.positions()[index], share);
        // This is the hold; where there is none, the path already has the point and ignores it.
        track.path.line_to(self.start_s, point(0.0));
        for Piece { end_s, controls, end } in &self.pieces {
            let points = [0, 1].map(|i| point(controls.get(i).copied().unwrap_or_default()));
            track.path.curve_to(self.start_s + end_s, &points[..controls.len()], point(*end));
        }
        track.lights.fade_to(self.start_s, from.lights()[index]);
        track.lights.fade_to(self.start_s + pace.duration_s(), to.lights()[index]);
    }
}
