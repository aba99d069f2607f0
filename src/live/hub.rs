//! Where the receiving threads leave their news for the fleet.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use super::MAX_VEHICLES;
use super::vehicle::{Place, Update, Vehicle};
use crate::geodesy::{Height, SiteFrame, geoid_height_m};
use crate::job::{Warning, WarningKind, lock};
use crate::show::Location;

/// What has been received since the fleet started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// Positions that were taken.
    pub updates: u64,
    /// Packets and lines that could not be read, in whole or in part.
    pub garbage: u64,
    /// Positions whose new id would have passed [`MAX_VEHICLES`].
    pub refused: u64,
}

pub(super) struct Hub {
    pub started: Instant,
    pub stopping: AtomicBool,
    pub state: Mutex<Received>,
    wake: Option<Box<dyn Fn() + Send + Sync>>,
}

pub(super) struct Received {
    pub vehicles: Vec<Vehicle>,
    pub names: Vec<Arc<str>>,
    by_name: HashMap<Arc<str>, usize>,
    pub counters: Counters,
    pub suggested_site: Option<Location>,
    pub warnings: Vec<Warning>,
    pub lines_ended: bool,
    /// Whether anything has changed since the last poll.
    pub has_news: bool,
    /// That of the last poll, for a recording that has to convert positions.
    pub site: SiteFrame,
    pub recorder: Option<SyncSender<Rows>>,
}

/// What a receiver has gathered. It is handed over in one go, to keep the lock free.
#[derive(Default)]
pub(super) struct Batch {
    pub updates: Vec<Update>,
    pub garbage: u64,
}

impl Batch {
    pub fn is_full(&self) -> bool {
        self.updates.len() as u64 + self.garbage >= 256
    }
}

impl Hub {
    pub fn new(site: SiteFrame, wake: Option<Box<dyn Fn() + Send + Sync>>) -> Self {
        let state = Received {
            vehicles: Vec::new(),
            names: Vec::new(),
            by_name: HashMap::new(),
            counters: Counters::default(),
            suggested_site: None,
            warnings: Vec::new(),
            lines_ended: false,
            has_news: false,
            site,
            recorder: None,
        };
        Self { started: Instant::now(), stopping: AtomicBool::new(false), state: Mutex::new(state), wake }
    }

    pub fn now_s(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Relaxed)
    }

    pub fn lock(&self) -> MutexGuard<'_, Received> {
        lock(&self.state)
    }

    /// Changes the state, and wakes the window if it has seen everything before.
    pub fn change<T>(&self, change: impl FnOnce(&mut Received) -> T) -> T {
        let mut state = self.lock();
        let result = change(&mut state);
        let had_news = std::mem::replace(&mut state.has_news, true);
        drop(state);
        if !had_news && let Some(wake) = &self.wake {
            wake();
        }
        result
    }

    pub fn warn(&self, warning: String) {
        self.change(|state| state.warnings.push(WarningKind::Skipped.of(warning)));
    }

    /// Takes the batch's content.
    pub fn deliver(&self, batch: &mut Batch) {
        if batch.updates.is_empty() && batch.garbage == 0 {
            return;
        }
        let (recorder, site) = self.change(|state| {
            state.counters.garbage += std::mem::take(&mut batch.garbage);
            batch.updates.retain_mut(|update| state.apply(update));
            (state.recorder.clone(), state.site)
        });
        if !batch.updates.is_empty()
            && let Some(recorder) = recorder
        {
            // A recorder that has failed has said so itself.
            let _ = recorder.send(Rows { site, updates: std::mem::take(&mut batch.updates) });
        }
        batch.updates.clear();
    }
}

impl Received {
    /// Returns whether the update moved a vehicle, and then completes it with what was known before.
    fn apply(&mut self, update: &mut Update) -> bool {
        let index = self.by_name.get(&update.name).copied();
        if let Some(index) = index {
            self.vehicles[index].apply(update);
        }
        let (Some(index), Some(place)) = (index.or_else(|| self.add(update)), update.place) else { return false };
        self.counters.updates += 1;
        if let (None, Place::Earth(place)) = (self.suggested_site, place) {
            let home_m =
                place.height_m - update.above_home_m.unwrap_or_default() - geoid_height_m(place.lat_deg, place.lon_deg);
            let (lat_deg, lon_deg, height) = (place.lat_deg, place.lon_deg, Height::AboveSeaLevel(home_m));
            self.suggested_site = Some(Location { lat_deg, lon_deg, height, bearing_deg: Some(0.0), surveyed: true });
        }
        Vehicle { rotation: update.rotation, light: update.light, battery: update.battery, .. } = self.vehicles[index];
        true
    }

    fn add(&mut self, update: &Update) -> Option<usize> {
        let vehicle = Vehicle::new(update)?;
        if self.vehicles.len() == MAX_VEHICLES {
            if self.counters.refused == 0 {
                let warning = format!("more than the limit of {MAX_VEHICLES} live vehicles; new ids are skipped");
                self.warnings.push(WarningKind::Skipped.of(warning));
            }
            self.counters.refused += 1;
            return None;
        }
        self.by_name.insert(update.name.clone(), self.vehicles.len());
        self.names.push(update.name.clone());
        self.vehicles.push(vehicle);
        Some(self.vehicles.len() - 1)
    }
}

/// Updates that have a position.
pub(super) struct Rows {
    pub site: SiteFrame,
    pub updates: Vec<Update>,
}
