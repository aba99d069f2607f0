//! The points and controls of a path: stored, or worked out from a plan whenever they are read.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use glam::{DVec3, Vec3};

const AFTER_GAP: u32 = 1 << 31;
const MAX_OFFSET_M: f64 = 1024.0;

/// The keys of a whole fleet. A key is a point, or a control of the segment that ends at the next point, whose time
/// it shares.
pub(crate) trait KeySource: Debug + Send + Sync + RefUnwindSafe {
    fn len(&self) -> usize;
    fn time_s(&self, drone: usize, key: usize) -> f64;
    fn point(&self, drone: usize, key: usize) -> DVec3;
}

#[derive(Clone, Debug)]
pub(super) enum Keys {
    Stored(StoredKeys),
    Planned(Arc<dyn KeySource>, usize),
}

#[derive(Clone, Debug, Default)]
pub(super) struct StoredKeys {
    pub list: Vec<Key>,
    /// Keys are f32 offsets from these, which keeps them small and exact to 0.03 mm anywhere.
    anchors: Vec<DVec3>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Key {
    pub time_s: f64,
    offset: Vec3,
    /// The anchor's index, with `AFTER_GAP`.
    tag: u32,
}

impl StoredKeys {
    /// A key for the list. Adds an anchor if the last is too far away.
    #[inline]
    pub fn key(&mut self, time_s: f64, point: DVec3, follows_gap: bool) -> Key {
        let anchor = match self.anchors.last() {
            Some(&anchor) if (point - anchor).abs().max_element() < MAX_OFFSET_M => anchor,
            _ => {
                // Most paths need one anchor, and a first push would make room for four.
                self.anchors.reserve_exact(usize::from(self.anchors.is_empty()));
                self.anchors.push(point);
                point
            }
        };
        let tag = (self.anchors.len() as u32 - 1) | if follows_gap { AFTER_GAP } else { 0 };
        Key { time_s, offset: (point - anchor).as_vec3(), tag }
    }

    pub fn push(&mut self, time_s: f64, point: DVec3, follows_gap: bool) {
        let key = self.key(time_s, point, follows_gap);
        self.list.push(key);
    }
}

impl Keys {
    #[inline(always)]
    pub fn len(&self) -> usize {
        match self {
            Self::Stored(stored) => stored.list.len(),
            Self::Planned(source, _) => source.len(),
        }
    }

    /// `None` past the last key.
    #[inline(always)]
    pub fn time_s(&self, key: usize) -> Option<f64> {
        match self {
            Self::Stored(stored) => stored.list.get(key).map(|key| key.time_s),
            Self::Planned(source, drone) => (key < source.len()).then(|| source.time_s(*drone, key)),
        }
    }

    #[inline(always)]
    pub fn point(&self, key: usize) -> DVec3 {
        match self {
            Self::Stored(StoredKeys { list, anchors }) => {
                anchors[(list[key].tag & !AFTER_GAP) as usize] + list[key].offset.as_dvec3()
            }
            Self::Planned(source, drone) => source.point(*drone, key),
        }
    }

    /// Whether the vehicle is absent between the key before and this one.
    #[inline(always)]
    pub fn follows_gap(&self, key: usize) -> bool {
        matches!(self, Self::Stored(stored) if stored.list.get(key).is_some_and(|key| key.tag & AFTER_GAP != 0))
    }

    /// How many keys lie at or before `time_s`.
    pub fn count_until(&self, time_s: f64) -> usize {
        let (mut past, mut coming) = (0, self.len());
        while past < coming {
            let middle = past.midpoint(coming);
            if self.time_s(middle) <= Some(time_s) { past = middle + 1 } else { coming = middle }
        }
        past
    }

    /// Brings the first anchor, and the keys from `key` on, into the cache.
    #[inline]
    pub fn prefetch(&self, key: usize) {
        if let Self::Stored(stored) = self {
            let times_s = [0, 2, 4, 6].map(|ahead| self.time_s(key + ahead));
            std::hint::black_box((stored.anchors.first().map(|anchor| anchor.x), times_s));
        }
    }

    /// Each key's time, its point, and whether it follows a gap.
    pub fn iter(&self) -> impl Iterator<Item = (f64, DVec3, bool)> + '_ {
        (0..).map_while(|key| Some((self.time_s(key)?, self.point(key), self.follows_gap(key))))
    }

    /// The keys, to be added to. Planned ones are stored first.
    #[inline]
    pub fn stored_mut(&mut self) -> &mut StoredKeys {
        if let Self::Planned(..) = self {
            let mut stored = StoredKeys::default();
            self.iter().for_each(|(time_s, point, follows_gap)| stored.push(time_s, point, follows_gap));
            *self = Self::Stored(stored);
        }
        let Self::Stored(stored) = self else { unreachable!("they have just been stored") };
        stored
    }
}

impl Default for Keys {
    fn default() -> Self {
        Self::Stored(StoredKeys::default())
    }
}

impl PartialEq for Keys {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}
