//! MAVLink over UDP. Nothing here sends.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use glam::Quat;
use socket2::{Domain, Socket, Type};

use super::hub::{Batch, Hub};
use super::vehicle::{Place, Update};
use super::{Listen, LiveError, MAX_PORTS};
use crate::formats::tlog::{Frame, News, System};

/// One thread empties every port, then rests this long. Waking for each packet costs several times as much.
const BUSY_REST: Duration = Duration::from_millis(4);
const IDLE_REST: Duration = Duration::from_millis(20);
/// The most packets read from one port before the next port has its turn.
const PACKETS_A_TURN: usize = 1024;
/// Ids have up to 32 bits, so a faulty sender could fill the memory with them. Further ones count as garbage.
const MAX_SYSTEMS_A_PORT: usize = 1 << 16;

/// One port, and the systems heard on it.
pub(super) struct Link {
    socket: UdpSocket,
    pub address: SocketAddr,
    /// What its vehicles' names start with.
    name: String,
    systems: HashMap<u32, RemoteSystem>,
}

#[derive(Clone, Default)]
struct RemoteSystem {
    name: Arc<str>,
    system: System,
    /// These may come before the first fix, when there is no vehicle to keep them.
    early_rotation: Option<Quat>,
    early_battery: Option<u8>,
    has_fix: bool,
}

pub(super) fn bind(listen: &[Listen]) -> Result<Vec<Link>, LiveError> {
    let addresses: Vec<_> = listen.iter().flat_map(Listen::addresses).take(MAX_PORTS + 1).collect();
    if addresses.len() > MAX_PORTS {
        return Err(LiveError::TooManyPorts);
    }
    let one_host = addresses.iter().all(|address| address.ip() == addresses[0].ip());
    let link = |&wanted| {
        let (socket, address) = open(wanted).map_err(|error| LiveError::Listen(wanted, error))?;
        let name = if one_host { address.port().to_string() } else { address.to_string() };
        Ok(Link { socket, address, name, systems: HashMap::new() })
    };
    addresses.iter().map(link).collect()
}

fn open(address: SocketAddr) -> io::Result<(UdpSocket, SocketAddr)> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    // Room for a second or so of a full link. Some systems cap the size, and others refuse it.
    let _ = [4 << 20, 1 << 20].into_iter().find(|&bytes| socket.set_recv_buffer_size(bytes).is_ok());
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    let socket = UdpSocket::from(socket);
    socket.local_addr().map(|address| (socket, address))
}

/// Receives until the hub stops, and then takes what has already arrived.
pub(super) fn receive(mut links: Vec<Link>, hub: &Hub) {
    let (mut packet, mut batch) = (vec![0; 1 << 16], Batch::default());
    let mut heard_s = f64::NEG_INFINITY;
    loop {
        let is_last_round = hub.is_stopping();
        let mut has_more = false;
        for link in &mut links {
            for turn in 1..=PACKETS_A_TURN {
                match link.socket.recv(&mut packet) {
                    Ok(len) => {
                        heard_s = hub.now_s();
                        link.hear(&packet[..len], heard_s, &mut batch);
                    }
                    Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                    Err(_) => {
                        batch.garbage += 1;
                        break;
                    }
                }
                if batch.is_full() {
                    hub.deliver(&mut batch);
                }
                has_more |= turn == PACKETS_A_TURN;
            }
        }
        hub.deliver(&mut batch);
        if is_last_round {
            return;
        } else if !has_more {
            std::thread::sleep(if hub.now_s() - heard_s < 2.0 { BUSY_REST } else { IDLE_REST });
        }
    }
}

impl Link {
    fn hear(&mut self, mut packet: &[u8], time_s: f64, batch: &mut Batch) {
        let mut is_damaged = packet.is_empty();
        while !packet.is_empty() {
            // A frame without a tested checksum is believed only in a packet that is sound so far.
            let ends_well = |frame: &Frame| packet.get(frame.len).is_none_or(|&next| Frame::can_start_with(next));
            let is_sound =
                |frame: &Frame| frame.is_checked() || (!is_damaged && !frame.is_corrupt() && ends_well(frame));
            let Some(frame) = Frame::parse(packet).filter(is_sound) else {
                (packet, is_damaged) = (&packet[1..], true);
                continue;
            };
            packet = &packet[frame.len..];
            if self.systems.len() == MAX_SYSTEMS_A_PORT && !self.systems.contains_key(&frame.system) {
                is_damaged = true;
            } else if frame.is_checked() {
                let name = || format!("{}/{}", self.name, frame.system).into();
                let new = || RemoteSystem { name: name(), ..RemoteSystem::default() };
                let system = self.systems.entry(frame.system).or_insert_with(new);
                batch.updates.extend(system.hear(&frame, time_s));
            }
        }
        batch.garbage += u64::from(is_damaged);
    }
}

impl RemoteSystem {
    fn hear(&mut self, frame: &Frame, time_s: f64) -> Option<Update> {
        let news = self.system.hear(frame, time_s)?;
        let mut update = Update { name: self.name.clone(), time_s, ..Update::default() };
        match news {
            News::Fix(fix) => {
                self.has_fix = true;
                update.place = Some(Place::Earth(fix.place));
                update.above_home_m = Some(fix.above_home_m);
                // Simple senders leave the velocity at zero; their speed is measured instead.
                update.speed = Some(fix.speed).filter(|&speed| speed > 0.0);
                update.rotation = fix.rotation.or(self.early_rotation.take());
                update.battery = self.early_battery.take();
            }
            News::Rotation(rotation) if !self.has_fix => self.early_rotation = Some(rotation),
            News::Battery(percent) if !self.has_fix => self.early_battery = percent,
            News::Rotation(rotation) => update.rotation = Some(rotation),
            News::Battery(percent) => update.battery = percent,
            News::NotAVehicle => update.withdrawn = true,
        }
        Some(update)
    }
}
