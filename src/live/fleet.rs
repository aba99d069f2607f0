use std::io::Read;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use glam::{DVec3, Quat};

use super::close_pairs::RecentPositions;
use super::hub::{Counters, Hub};
use super::record::Recorder;
use super::vehicle::Vehicle;
use super::{ClosePair, Listen, LiveError, STALE_AFTER, lines, udp};
use crate::Drone;
use crate::geodesy::SiteFrame;
use crate::job::Warning;
use crate::show::Location;

/// How many batches may wait for a slow disk before the receivers do: some seconds of 10,000 vehicles.
const RECORDING_BACKLOG: usize = 2048;

/// Where a fleet's updates come from and go to.
#[derive(Default)]
pub struct LiveOptions {
    /// UDP ports that receive MAVLink. Each is a link of its own, with up to 255 vehicles.
    pub listen: Vec<Listen>,
    /// Lines of JSON, such as standard input.
    pub lines: Option<Box<dyn Read + Send>>,
    /// A `.csv` file to record to. It must not exist.
    pub record: Option<PathBuf>,
    /// Called on another thread at the first news after each poll, so that an idle window can draw again.
    pub wake: Option<Box<dyn Fn() + Send + Sync>>,
}

/// What the inspector shows of a vehicle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Status<'a> {
    /// The id of its lines, or its port and MAVLink system id, as in `14550/7`.
    pub name: &'a str,
    /// In m/s, as reported or else as measured.
    pub speed: Option<f32>,
    /// In percent.
    pub battery: Option<u8>,
    /// The time since its last position.
    pub age: Duration,
    /// Whether that is more than [`STALE_AFTER`]. It is still drawn, where it was last heard.
    pub stale: bool,
}

/// Vehicles that report while they fly. Threads receive in the background; the methods here describe the fleet
/// as of the last [`Fleet::poll`]. A vehicle keeps its index for good, and new ones come at the end.
pub struct Fleet {
    hub: Arc<Hub>,
    addresses: Vec<SocketAddr>,
    receiver: Option<JoinHandle<()>>,
    recorder: Option<JoinHandle<Result<(), LiveError>>>,
    polled_s: f64,
    vehicles: Vec<Vehicle>,
    names: Vec<Arc<str>>,
    drones: Vec<Drone>,
    /// The frame of the drones.
    site: SiteFrame,
    recent: RecentPositions,
    counters: Counters,
    suggested_site: Option<Location>,
    warnings: Vec<Warning>,
    lines_ended: bool,
    /// The last poll found a receiver at work, and may have missed news.
    is_behind: bool,
}

impl Fleet {
    /// Opens the ports and the recording, and starts to receive. `site` is the scene's site for now.
    pub fn start(options: LiveOptions, site: &SiteFrame) -> Result<Self, LiveError> {
        let links = udp::bind(&options.listen)?;
        let mut fleet = Self {
            hub: Arc::new(Hub::new(*site, options.wake)),
            addresses: links.iter().map(|link| link.address).collect(),
            receiver: None,
            recorder: None,
            polled_s: 0.0,
            vehicles: Vec::new(),
            names: Vec::new(),
            drones: Vec::new(),
            site: *site,
            recent: RecentPositions::default(),
            counters: Counters::default(),
            suggested_site: None,
            warnings: Vec::new(),
            lines_ended: false,
            is_behind: false,
        };
        fleet.hub.lock().lines_ended = options.lines.is_none();
        if let Some(path) = &options.record {
            let recorder = Recorder::create(path, &fleet.hub)?;
            let (sender, batches) = mpsc::sync_channel(RECORDING_BACKLOG);
            fleet.hub.lock().recorder = Some(sender);
            fleet.recorder = Some(fleet.spawn("live-record", |hub| recorder.run(batches, hub))?);
        }
        if !links.is_empty() {
            fleet.receiver = Some(fleet.spawn("live-udp", |hub| udp::receive(links, hub))?);
        }
        if let Some(input) = options.lines {
            // A read cannot be interrupted, so this thread is never waited for.
            fleet.spawn("live-lines", |hub| lines::receive(input, hub))?;
        }
        Ok(fleet)
    }

    /// Takes the news and moves the drones on, in the frame of `site`. Call it once a frame; it never waits.
    pub fn poll(&mut self, site: &SiteFrame) {
        self.poll_at(Instant::now(), site);
    }

    /// As [`Fleet::poll`], for a frame that is shown at `now`.
    pub fn poll_at(&mut self, now: Instant, site: &SiteFrame) {
        let now_s = now.duration_since(self.hub.started).as_secs_f64();
        let mut recent = std::mem::take(&mut self.recent);
        // Positions in the frame of another site are forgotten.
        if std::mem::replace(&mut self.site, *site) == *site {
            recent.note(self.polled_s, now_s, self.known_positions());
            self.recent = recent;
        }
        self.is_behind = true;
        if let Ok(mut state) = self.hub.state.try_lock() {
            (self.is_behind, state.site, self.lines_ended) = (false, *site, state.lines_ended);
            if std::mem::take(&mut state.has_news) {
                self.vehicles.clone_from(&state.vehicles);
                self.names.extend_from_slice(&state.names[self.names.len()..]);
                self.warnings.append(&mut state.warnings);
                (self.counters, self.suggested_site) = (state.counters, state.suggested_site);
            }
        }
        self.polled_s = now_s;
        let enu_from_ecef = Quat::from_mat3(&site.ecef_from_enu_axes().transpose().as_mat3());
        self.drones.clear();
        self.drones.extend(self.vehicles.iter().map(|vehicle| vehicle.drone_at(self.polled_s, site, enu_from_ecef)));
    }

    /// Every vehicle so far. They move smoothly, about one and a half updates behind their reports.
    pub fn drones(&self) -> &[Drone] {
        &self.drones
    }

    /// The vehicle at `index`.
    pub fn status(&self, index: usize) -> Option<Status<'_>> {
        let vehicle = self.vehicles.get(index)?;
        let age = Duration::from_secs_f64((self.polled_s - vehicle.heard_s()).max(0.0));
        let (speed, battery) = (vehicle.speed, vehicle.battery);
        Some(Status { name: &self.names[index], speed, battery, age, stale: self.is_stale(vehicle) })
    }

    /// The indexes of the stale vehicles.
    pub fn stale(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.vehicles.len()).filter(|&index| self.drones[index].present && self.is_stale(&self.vehicles[index]))
    }

    /// The drones that are closer than `limit_m`, or passed that close in the last quarter to half second or since the
    /// poll before; closest first. The stale are left out, and so are two that are both parked on the ground.
    /// The search ends at [`MAX_CLOSE_PAIRS`](super::MAX_CLOSE_PAIRS).
    pub fn close_pairs(&self, limit_m: f64) -> Vec<ClosePair> {
        let is_grounded = |index: usize| self.vehicles[index].is_grounded(self.drones[index].position);
        self.recent.close_pairs(&self.known_positions().collect::<Vec<_>>(), is_grounded, limit_m)
    }

    /// When to poll again if no news comes: at once while drones move or their close pairs may change, else when the next one turns stale.
    pub fn poll_again_in(&self) -> Option<Duration> {
        if self.is_behind || self.vehicles.iter().any(|vehicle| vehicle.rests_s() > self.recent.since_s()) {
            return Some(Duration::ZERO);
        }
        let left_s = self.vehicles.iter().map(|vehicle| vehicle.heard_s() + STALE_AFTER.as_secs_f64() - self.polled_s);
        left_s.filter(|&left_s| left_s >= 0.0).reduce(f64::min).map(Duration::from_secs_f64)
    }

    /// The place of the first fix, at its home's height where that is reported: a site for a user who gave none.
    pub fn suggested_site(&self) -> Option<Location> {
        self.suggested_site
    }

    /// What has been received.
    pub fn counters(&self) -> Counters {
        self.counters
    }

    /// What the user should know and has not been told yet, one line each: the first bad line, a full disk.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.warnings)
    }

    /// The addresses that are listened on.
    pub fn addresses(&self) -> &[SocketAddr] {
        &self.addresses
    }

    /// Whether no more news can come: the lines have ended, and there is no port.
    pub fn has_ended(&self) -> bool {
        self.lines_ended && self.addresses.is_empty()
    }

    /// Closes the ports and finishes the recording. Dropping the fleet does the same, but cannot report a failure.
    pub fn stop(&mut self) -> Result<(), LiveError> {
        self.hub.stopping.store(true, Relaxed);
        if let Some(receiver) = self.receiver.take() {
            _ = receiver.join();
        }
        self.hub.lock().recorder = None;
        self.recorder.take().and_then(|recorder| recorder.join().ok()).unwrap_or(Ok(()))
    }

    fn known_positions(&self) -> impl Iterator<Item = Option<DVec3>> {
        let both = self.drones.iter().zip(&self.vehicles);
        both.map(|(drone, vehicle)| (drone.present && !self.is_stale(vehicle)).then_some(drone.position))
    }

    fn is_stale(&self, vehicle: &Vehicle) -> bool {
        self.polled_s - vehicle.heard_s() > STALE_AFTER.as_secs_f64()
    }

    fn spawn<T: Send + 'static>(
        &self,
        name: &str,
        work: impl FnOnce(&Hub) -> T + Send + 'static,
    ) -> Result<JoinHandle<T>, LiveError> {
        let hub = self.hub.clone();
        thread::Builder::new().name(name.into()).spawn(move || work(&hub)).map_err(LiveError::Thread)
    }
}

impl Drop for Fleet {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}
