//! The drones on screen: stable ids, packed columns, and versions that say what changed.
//!
//! ```
//! use geoswarm::{Drone, geodesy::{Geodetic, SiteFrame}, swarm::{Dirty, Swarm}};
//! use glam::DVec3;
//!
//! let mut swarm = Swarm::with_builtin_drone(SiteFrame::new(Geodetic::new(47.26, 11.34, 630.0)?));
//! let ids = swarm.add_many(&[Drone::at(DVec3::ZERO), Drone::at(DVec3::X * 5.0)])?;
//! let seen = swarm.versions();
//!
//! // The first drone is as it was, and the second only turns.
//! swarm.update_many(&[(ids[0], Drone::at(DVec3::ZERO)), (ids[1], Drone::at(DVec3::X * 5.0).facing(90.0))])?;
//! assert_eq!(swarm.matrices_since(seen.matrices), Dirty::Slots(vec![1]));
//! assert_eq!((swarm.versions().bounds, swarm.versions().colours), (seen.bounds, seen.colours));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod journal;
mod playing;
mod record;
mod trails;
mod update;
mod upload_plan;

use std::sync::{Arc, OnceLock};

use glam::DVec3;
use rayon::prelude::*;

use journal::Journal;
pub use journal::{Dirty, Version};
pub(crate) use playing::Playing;
pub(crate) use record::HIGHLIGHT;
use record::{Light, Rotation};
pub use record::{MAX_COORDINATE_M, Position};
pub(crate) use trails::TrailPoint;
pub use trails::Trails;
pub use upload_plan::{PlanError, UploadPlanner};

use crate::camera::Bounds;
use crate::geodesy::SiteFrame;
use crate::model::{Airframe, Fit, Model};
use crate::motion::MotionSource;
use crate::{Drone, MAX_DRONES};

/// Enough work to be worth waking a thread for.
const DRONES_PER_TASK: usize = 2048;

/// Names one drone of a swarm for good. Ids count up from 0 and are never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DroneId(pub u32);

impl std::fmt::Display for DroneId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// Why a batch was refused. A refused batch changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SwarmError {
    /// The id was removed, or never given out.
    #[error("there is no drone {0}")]
    UnknownId(DroneId),
    /// The pose cannot be drawn.
    #[error("drone {0} has a position or rotation that is not finite, or is out of range")]
    BadPose(DroneId),
    /// The swarm would pass [`MAX_DRONES`].
    #[error("{0} drones are more than the limit of {MAX_DRONES}")]
    TooMany(usize),
    /// All ids have been given out.
    #[error("this swarm has used up its four billion ids")]
    OutOfIds,
}

/// The state of each kind of data in a swarm. A consumer keeps the ones it last saw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versions {
    /// The count, the model and the site.
    pub structure: Version,
    /// Positions and rotations.
    pub matrices: Version,
    /// Bounding spheres, which a turn on the spot leaves as they are.
    pub bounds: Version,
    /// Lights, highlights and pick colours.
    pub colours: Version,
}

/// One value a drone, by slot.
#[derive(Clone, Debug, Default)]
pub(crate) struct Columns {
    pub positions: Vec<Position>,
    pub rotations: Vec<Rotation>,
    pub lights: Vec<Light>,
}

impl Columns {
    /// The columns from `first` on, in parts for threads to fill.
    fn tasks_from(
        &mut self,
        first: usize,
    ) -> impl IndexedParallelIterator<Item = (&mut [Position], &mut [Rotation], &mut [Light])> {
        let positions = self.positions[first..].par_chunks_mut(DRONES_PER_TASK);
        let rotations = self.rotations[first..].par_chunks_mut(DRONES_PER_TASK);
        (positions, rotations, self.lights[first..].par_chunks_mut(DRONES_PER_TASK)).into_par_iter()
    }

    fn resize(&mut self, len: usize) {
        self.positions.resize(len, Position::default());
        self.rotations.resize(len, Rotation::default());
        self.lights.resize(len, Light::default());
    }
}

/// Where `update_all` writes until it knows that the whole batch is good. A clone starts empty.
#[derive(Default)]
struct Spare(Columns);

impl Clone for Spare {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Drones of one model at one site. A drone's *slot* is its index in order of id.
#[derive(Clone)]
pub struct Swarm {
    site: SiteFrame,
    airframe: Arc<Airframe>,
    /// Ascending, so that finding a slot needs no map.
    ids: Vec<DroneId>,
    next_id: u32,
    /// While it plays a motion, only their highlights count.
    pub(crate) columns: Columns,
    pub(crate) playing: Option<Playing>,
    spare: Spare,
    structure: Version,
    bounds: Version,
    matrices: Journal,
    colours: Journal,
    pub(crate) highlights: Journal,
}

impl Swarm {
    /// An empty swarm of drones that look like `airframe`.
    pub fn new(site: SiteFrame, airframe: Arc<Airframe>) -> Self {
        Self {
            site,
            airframe,
            ids: Vec::new(),
            next_id: 0,
            columns: Columns::default(),
            playing: None,
            spare: Spare::default(),
            structure: Version::fresh(),
            bounds: Version::fresh(),
            matrices: Journal::new(),
            colours: Journal::new(),
            highlights: Journal::new(),
        }
    }

    /// An empty swarm of the built-in quadcopter.
    pub fn with_builtin_drone(site: SiteFrame) -> Self {
        Self::new(site, builtin_airframe())
    }

    /// Adds drones and returns their ids.
    pub fn add_many(&mut self, drones: &[Drone]) -> Result<Vec<DroneId>, SwarmError> {
        self.add_with(drones.len(), |index| drones[index]).map(<[DroneId]>::to_vec)
    }

    /// Adds `drone(0)` to `drone(count - 1)` and returns their ids.
    pub fn add_with(&mut self, count: usize, drone: impl Fn(usize) -> Drone + Sync) -> Result<&[DroneId], SwarmError> {
        let (old_len, first_id) = (self.len(), self.next_id);
        if count > MAX_DRONES - old_len {
            return Err(SwarmError::TooMany(count.saturating_add(old_len)));
        }
        // The last u32 stays free, because a pick colour is the id plus one.
        let next_id = first_id.checked_add(count as u32).ok_or(SwarmError::OutOfIds)?;
        self.stop_playing();
        self.columns.resize(old_len + count);
        let tasks = self.columns.tasks_from(old_len).enumerate();
        let packed = tasks.try_for_each(|(task, (positions, rotations, lights))| {
            let first = task * DRONES_PER_TASK;
            let packed = record::pack(
                positions.len(),
                |at| drone(first + at),
                |within, block| {
                    positions[within.clone()].copy_from_slice(&block.positions[..within.len()]);
                    rotations[within.clone()].copy_from_slice(&block.rotations[..within.len()]);
                    lights[within.clone()].copy_from_slice(&block.lights[..within.len()]);
                },
            );
            packed.map_err(|at| SwarmError::BadPose(DroneId(first_id + (first + at) as u32)))
        });
        packed.inspect_err(|_| self.columns.resize(old_len))?;
        self.ids.extend((first_id..next_id).map(DroneId));
        self.next_id = next_id;
        if count > 0 {
            self.note_new_slots();
        }
        Ok(&self.ids[old_len..])
    }

    /// Removes drones. The others keep their ids and their order.
    pub fn remove_many(&mut self, ids: &[DroneId]) -> Result<(), SwarmError> {
        fn retain<T>(column: &mut Vec<T>, kept: &[bool]) {
            let mut kept = kept.iter();
            column.retain(|_| kept.next() == Some(&true));
        }
        if ids.is_empty() {
            return Ok(());
        }
        let mut kept = vec![true; self.len()];
        for &id in ids {
            kept[self.slot_of(id)?] = false;
        }
        self.stop_playing();
        retain(&mut self.ids, &kept);
        retain(&mut self.columns.positions, &kept);
        retain(&mut self.columns.rotations, &kept);
        retain(&mut self.columns.lights, &kept);
        self.note_new_slots();
        Ok(())
    }

    /// Moves the frame that positions are measured in, and the drones with it.
    pub fn set_site(&mut self, site: SiteFrame) {
        if site != self.site {
            (self.site, self.structure) = (site, Version::fresh());
        }
    }

    /// Changes what every drone looks like.
    pub fn set_airframe(&mut self, airframe: Arc<Airframe>) {
        if !Arc::ptr_eq(&airframe, &self.airframe) {
            (self.airframe, self.structure, self.bounds) = (airframe, Version::fresh(), Version::fresh());
        }
    }

    /// The frame that positions are measured in.
    pub fn site(&self) -> &SiteFrame {
        &self.site
    }

    /// What every drone looks like.
    pub fn airframe(&self) -> &Arc<Airframe> {
        &self.airframe
    }

    /// The number of drones, absent ones included.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether there are no drones.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Every id, by slot.
    pub fn ids(&self) -> &[DroneId] {
        &self.ids
    }

    /// Every position, by slot.
    pub fn positions(&self) -> &[Position] {
        self.playing.as_ref().map_or(&self.columns.positions, |playing| playing.positions(self.len()))
    }

    /// A drone's slot, which changes only when a drone with a lower id is removed.
    #[inline]
    pub fn slot_of(&self, id: DroneId) -> Result<usize, SwarmError> {
        let none_removed = self.len() == self.next_id as usize;
        if none_removed && id.0 < self.next_id {
            return Ok(id.0 as usize);
        }
        self.ids.binary_search(&id).map_err(|_| SwarmError::UnknownId(id))
    }

    /// A drone as it is stored: within half a millimetre and a hundredth of a degree of what was given.
    pub fn get(&self, id: DroneId) -> Option<Drone> {
        let (slot, columns) = (self.slot_of(id).ok()?, &self.columns);
        Some(match &self.playing {
            Some(playing) => (playing.drones)(slot),
            None => record::unpack(columns.positions[slot], columns.rotations[slot], columns.lights[slot]),
        })
    }

    /// The box around the drones that are present.
    pub fn bounds(&self) -> Option<Bounds> {
        let tasks = self.positions().par_chunks(16 * DRONES_PER_TASK);
        tasks.filter_map(|task| Bounds::around(task.iter().filter_map(|p| p.enu()))).reduce_with(Bounds::union)
    }

    /// A box that holds every drone. While a motion plays it may be loose, but takes no time to find.
    pub(crate) fn hull(&self) -> Option<Bounds> {
        self.playing.as_ref().map_or_else(|| self.bounds(), |playing| playing.source.hull_at(playing.time_s))
    }

    /// The present versions.
    pub fn versions(&self) -> Versions {
        let (matrices, colours) = (self.matrices.version, self.colours.version);
        Versions { structure: self.structure, matrices, bounds: self.bounds, colours }
    }

    /// The slots whose position or rotation changed since [`Versions::matrices`] was `seen`.
    pub fn matrices_since(&self, seen: Version) -> Dirty {
        self.matrices.since(seen)
    }

    /// The slots whose light or highlight changed since [`Versions::colours`] was `seen`.
    pub fn colours_since(&self, seen: Version) -> Dirty {
        self.colours.since(seen)
    }

    /// Up to `count` drones with their positions, the nearest to `point` first. It looks at every drone.
    pub fn nearest(&self, point: DVec3, count: usize) -> Vec<(DroneId, DVec3)> {
        let tasks = self.positions().par_chunks(DRONES_PER_TASK).zip(self.ids().par_chunks(DRONES_PER_TASK));
        let nearest_of_task = |(positions, ids): (&[Position], &[DroneId])| {
            let mut best: Vec<(f64, DroneId, DVec3)> = Vec::new();
            for (position, &id) in positions.iter().zip(ids) {
                let Some(position) = position.enu() else { continue };
                let squared = position.distance_squared(point);
                if best.len() < count || best.last().is_some_and(|last| squared < last.0) {
                    best.insert(best.partition_point(|other| other.0 <= squared), (squared, id, position));
                    best.truncate(count);
                }
            }
            best
        };
        let mut best: Vec<_> = tasks.flat_map_iter(nearest_of_task).collect();
        best.sort_by(|a, b| a.0.total_cmp(&b.0));
        best.into_iter().take(count).map(|(_, id, position)| (id, position)).collect()
    }

    /// Has every drone follow `source`, from time 0 and until one is given a pose. Returns what played before.
    pub(crate) fn play(&mut self, source: Arc<dyn MotionSource>) -> Option<Playing> {
        (self.columns.positions, self.columns.rotations, self.spare) = Default::default();
        self.note_new_poses();
        self.playing.replace(Playing::new(source, Version::fresh(), 0.0))
    }

    /// Goes to a moment of what it plays. No drone is looked at.
    pub(crate) fn seek(&mut self, time_s: f64) {
        if let Some(Playing { source, version, .. }) = self.playing.take() {
            self.playing = Some(Playing::new(source, version, time_s));
            self.note_new_poses();
        }
    }

    /// Keeps the drones as they are now.
    fn stop_playing(&mut self) {
        if let Some(playing) = self.playing.take() {
            self.columns.resize(self.len());
            _ = self.update_all(&*playing.drones);
            self.note_new_poses();
        }
    }

    fn note_new_slots(&mut self) {
        self.structure = Version::fresh();
        self.note_new_poses();
    }

    fn note_new_poses(&mut self) {
        (self.bounds, self.matrices, self.colours) = (Version::fresh(), Journal::new(), Journal::new());
    }
}

/// The built-in quadcopter at its own size, prepared once.
pub(crate) fn builtin_airframe() -> Arc<Airframe> {
    static BUILTIN: OnceLock<Arc<Airframe>> = OnceLock::new();
    // Made outside the lock: while rayon bakes it, this very thread may be handed another job that asks for it.
    BUILTIN.get().cloned().unwrap_or_else(|| {
        let made = Arc::new(Airframe::new(Arc::new(Model::builtin()), Fit::default()));
        BUILTIN.get_or_init(|| made).clone()
    })
}
