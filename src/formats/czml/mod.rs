//! CZML's moving entities.

mod curve;
mod doubts;
mod packet;
mod property;
mod tracks;

use std::collections::HashMap;

use glam::DVec3;
use serde_json::value::RawValue;

use self::packet::Packet;
use self::property::{Interval, Property, Source};
use super::FormatError;
use super::log::unplaced::{Log, Space};
use super::source::{Entry, try_map};
use crate::MAX_DRONES;
use crate::geodesy::Geodetic;
use crate::job::Progress;

const MAX_CZML_BYTES: u64 = 512 << 20;
const MAX_JSON_VALUES: usize = 50_000_000;
/// The most points of a CZML file's paths. References and interpolation make more than the file holds.
const MAX_CZML_POINTS: usize = 40_000_000;
const MAX_INTERPOLATION_DEGREE: usize = 19;

/// The sum of the packets with one id.
#[derive(Default)]
struct Entity {
    id: String,
    name: Option<String>,
    availability: Option<Vec<Interval>>,
    position: Property,
    orientation: Property,
    colour: Option<[u8; 3]>,
    is_relative_to_ground: bool,
    has_label: bool,
    has_body: bool,
    /// Whether a packet has deleted positions of it.
    was_deleted: bool,
}

#[derive(Default)]
struct Document {
    name: Option<String>,
    clock: Option<Interval>,
    entities: Vec<Entity>,
    by_id: HashMap<String, usize>,
}

pub(super) fn read(entry: &Entry, progress: &Progress) -> Result<Log, FormatError> {
    FormatError::check_limit(entry.size(), MAX_CZML_BYTES, "bytes of CZML")?;
    let text = entry.text()?;
    FormatError::check_limit(memchr::memchr_iter(b',', &text).count(), MAX_JSON_VALUES, "JSON values")?;
    if !text.trim_ascii_start().starts_with(b"[") {
        return Err(FormatError::invalid("not CZML, which is a JSON array of packets"));
    }
    let packets: Vec<&RawValue> = serde_json::from_slice(&text)?;
    FormatError::check_limit(packets.len(), MAX_DRONES, "packets")?;
    let mut document = Document::default();
    const BATCH: usize = 256;
    for (number, batch) in packets.chunks(BATCH).enumerate() {
        progress.advance(batch.iter().map(|json| json.get().len() as u64).sum())?;
        for packet in try_map(batch, |index, json| Packet::parse(json, number * BATCH + index))? {
            document.apply(packet);
        }
    }
    Ok(document.into_log())
}

impl Document {
    fn apply(&mut self, packet: Packet) {
        if packet.id.as_deref() == Some("document") {
            self.name = packet.name.or(self.name.take());
            self.clock = packet.clock.or(self.clock);
            return;
        }
        let next = self.entities.len();
        let index = packet.id.as_ref().map_or(next, |id| *self.by_id.entry(id.clone()).or_insert(next));
        if index == next {
            self.entities.push(Entity { id: packet.id.unwrap_or_else(|| next.to_string()), ..Entity::default() });
        }
        let entity = &mut self.entities[index];
        if packet.delete {
            let has_samples = entity.position.layers.iter().any(|layer| matches!(layer.source, Source::Samples(_)));
            let was_deleted = entity.was_deleted || has_samples;
            *entity = Entity { id: std::mem::take(&mut entity.id), was_deleted, ..Entity::default() };
            return;
        }
        entity.name = packet.name.or(entity.name.take());
        entity.availability = packet.availability.or(entity.availability.take());
        entity.colour = packet.colour.or(entity.colour);
        entity.is_relative_to_ground |= packet.is_relative_to_ground;
        entity.has_label |= packet.has_label;
        entity.has_body |= packet.has_body;
        packet.position.into_iter().for_each(|layer| entity.position.apply(layer));
        packet.orientation.into_iter().for_each(|layer| entity.orientation.apply(layer));
    }

    /// Where an entity that moves is first placed. Those that stand still are labels, pads and the like.
    fn start_of(&self, entity: &Entity, depth: usize) -> Option<DVec3> {
        let layers = &entity.position.layers;
        let stated = layers.iter().find_map(|layer| match &layer.source {
            Source::Samples(samples) => samples.first().map(|sample| DVec3::from_slice(&sample.value)),
            Source::Fixed(value) if layer.interval.is_some() => Some(DVec3::from_slice(value)),
            _ => None,
        });
        stated.or_else(|| {
            let id = layers.iter().find_map(|layer| match &layer.source {
                Source::Reference(id) => Some(id),
                _ => None,
            })?;
            self.start_of(&self.entities[*self.by_id.get(id)?], depth.checked_sub(1)?)
        })
    }

    fn into_log(self) -> Log {
        let start_of = |(index, entity)| Some((index, self.start_of(entity, tracks::MAX_REFERENCE_DEPTH)?));
        let (moving, starts): (Vec<_>, Vec<_>) = self.entities.iter().enumerate().filter_map(start_of).unzip();
        let (mut first_s, mut last_s, mut lowest_m) = (f64::INFINITY, f64::NEG_INFINITY, f64::INFINITY);
        for layer in moving.iter().flat_map(|&index| &self.entities[index].position.layers) {
            let mut note = |time_s: f64, value: &[f64]| {
                if time_s.is_finite() {
                    (first_s, last_s) = (first_s.min(time_s), last_s.max(time_s));
                }
                lowest_m =
                    Geodetic::from_ecef(DVec3::from_slice(value)).map_or(lowest_m, |at| at.height_m.min(lowest_m));
            };
            match (&layer.source, layer.interval) {
                (Source::Samples(samples), _) => samples.iter().for_each(|sample| note(sample.time_s, &sample.value)),
                (Source::Fixed(value), Some(held)) => {
                    [held.start_s, held.end_s].into_iter().for_each(|at| note(at, value))
                }
                _ => {}
            }
        }
        let clock = self.clock.filter(|clock| clock.start_s.is_finite() && clock.end_s.is_finite());
        let start_s = clock.map_or(if first_s.is_finite() { first_s } else { 0.0 }, |clock| clock.start_s);
        let still = self.entities.iter().filter(|entity| !entity.position.layers.is_empty()).count() - moving.len();
        let skipped = [
            (still > 0).then(|| format!("skipped entities that do not move: {still}")),
            (first_s < start_s).then(|| "the timeline starts with the clock, after the first positions".into()),
        ];
        Log {
            doubts: doubts::find(&self, &moving, &starts, lowest_m, start_s - first_s),
            start_s,
            end_s: last_s.max(clock.map_or(start_s, |clock| clock.end_s)),
            starts,
            lowest_m,
            title: self.name.clone(),
            skipped: skipped.into_iter().flatten().collect(),
            ..Log::new(Space::Earth, Box::new(move |frame, progress| tracks::build(self, &moving, frame, progress)))
        }
    }
}
