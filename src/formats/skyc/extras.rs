//! What a `.skyc` holds beyond a `Show`. An export starts from the file's own members, and lays ours over them.

use std::collections::{BTreeSet, HashMap, VecDeque};

use serde_json::{Map, Value};

use super::node::{Fields, Files};
use crate::show::{Path, Show, Track};

/// The keys that lead to an object.
type Place = &'static [&'static str];

/// Members of a file's objects, as text that needs no other JSON entry.
#[derive(Default)]
pub(super) struct Members {
    members: Vec<(Place, String, String)>,
    /// What their remaining references name.
    pub files: Files,
    /// The names of those that could not be kept.
    pub lost: Vec<String>,
}

/// What a file holds about one drone, beyond its `Track`.
#[derive(Default)]
pub(super) struct DroneExtras {
    /// Under "item" those of its item in `show.json`, beside those of its "trajectory" and "lights".
    pub members: Members,
    /// The light program, unless writing it anew would do as well.
    pub light_program: Option<Box<[u8]>>,
    pub drift: Option<Drift>,
    /// That of the path as it was read.
    pub path_fingerprint: u64,
}

/// How a drone would depart from its trajectory.
pub(super) enum Drift {
    /// It would reach its points at these times.
    Times(Box<[f64]>),
    /// Without a segment, it would be sent to the origin.
    ToOrigin,
}

impl Members {
    /// Keeps the members of the object at `place`, but for those that are written anew.
    pub fn keep(&mut self, place: Place, fields: &Fields, but: &[&str]) {
        for (key, node) in fields.iter().filter(|(key, _)| !but.contains(key)) {
            match node.resolved_text(&mut self.files) {
                Ok(json) => self.members.push((place, key.into(), json)),
                Err(_) => self.lost.push(key.into()),
            }
        }
    }

    /// As [`Members::keep`], for members that are parsed already.
    pub fn keep_parsed(&mut self, place: Place, members: Map<String, Value>) {
        self.members.extend(members.into_iter().map(|(key, value)| (place, key, value.to_string())));
    }

    /// Puts those members back for which `is_kept` holds, given the keys that lead to them, and names the others.
    pub fn restore(&self, root: &mut Value, is_kept: impl Fn(Place, &str) -> bool, lost: &mut BTreeSet<String>) {
        lost.extend(self.lost.iter().cloned());
        for (place, key, json) in &self.members {
            match serde_json::from_str(json) {
                Ok(value) if is_kept(place, key) => place.iter().fold(&mut *root, |at, &key| &mut at[key])[key] = value,
                _ => _ = lost.insert(key.clone()),
            }
        }
    }
}

impl DroneExtras {
    pub fn is_empty(&self) -> bool {
        let Members { members, lost, .. } = &self.members;
        members.is_empty() && lost.is_empty() && self.light_program.is_none() && self.drift.is_none()
    }

    /// Whether the drone's path is still the one in the file.
    pub fn is_for(&self, path: &Path) -> bool {
        self.path_fingerprint == path.fingerprint()
    }
}

/// Whether the show's file gave any drone a return plan, pyrotechnics or other settings that a `Track` cannot hold.
pub(in crate::formats) fn has_drone_settings(show: &Show) -> bool {
    let has_settings = |extras: &DroneExtras| {
        let fires = extras.light_program.as_deref().is_some_and(super::light_program::fires_pyro);
        fires || extras.members.members.iter().any(|(place, ..)| place.contains(&"settings"))
    };
    show.tracks.iter().any(|Track { extras, .. }| extras.get().is_some_and(has_settings))
}

/// Lays `ours` over `theirs`. Objects are merged, a null removes a member, and any other value replaces theirs.
/// In a list, an object is merged with theirs of the same name, or else with one that has no name.
pub(super) fn overlay(theirs: &mut Value, ours: Value) {
    match ours {
        Value::Object(ours) => {
            let mut members = if let Value::Object(members) = theirs.take() { members } else { Map::new() };
            // A reference would hide what is laid beside it.
            members.remove("$ref");
            for (key, value) in ours {
                match value {
                    Value::Null => _ = members.remove(&key),
                    value => overlay(members.entry(key).or_insert(Value::Null), value),
                }
            }
            *theirs = members.into();
        }
        Value::Array(ours) if ours.first().is_some_and(Value::is_object) => {
            let name = |item: &Value| item["name"].as_str().map(String::from);
            let mut named: HashMap<_, VecDeque<_>> = HashMap::new();
            for item in theirs.as_array_mut().into_iter().flatten() {
                named.entry(name(item)).or_default().push_back(item.take());
            }
            let merged = ours.into_iter().map(|item| {
                let mut same = [name(&item), None].iter().find_map(|name| named.get_mut(name)?.pop_front()).into();
                overlay(&mut same, item);
                same
            });
            *theirs = merged.collect();
        }
        ours => *theirs = ours,
    }
}
