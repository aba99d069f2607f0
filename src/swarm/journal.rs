use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

/// Names one state of some data. No two states share a version, even in different swarms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version(u64);

impl Version {
    pub(crate) fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// The slots that changed since some version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dirty {
    /// These, perhaps out of order and with repeats; empty if nothing changed.
    Slots(Vec<u32>),
    /// So many, or so long ago, that every slot should be taken as changed.
    All,
}

/// A column's version, and which slots its latest batches changed.
#[derive(Clone, Debug)]
pub(crate) struct Journal {
    pub version: Version,
    /// Each batch with the version that it replaced, oldest first.
    batches: VecDeque<(Version, Vec<u32>)>,
    /// The total length of the batches.
    listed: usize,
}

impl Journal {
    const MAX_BATCHES: usize = 4096;

    pub fn new() -> Self {
        Self { version: Version::fresh(), batches: VecDeque::new(), listed: 0 }
    }

    /// Bumps the version unless nothing changed. It remembers at most as many slots as the column has.
    pub fn record(&mut self, dirty: Dirty, column_len: usize) {
        match dirty {
            Dirty::All => *self = Self::new(),
            Dirty::Slots(slots) if slots.is_empty() => {}
            Dirty::Slots(slots) => {
                self.listed += slots.len();
                self.batches.push_back((std::mem::replace(&mut self.version, Version::fresh()), slots));
                while self.listed > column_len || self.batches.len() > Self::MAX_BATCHES {
                    self.listed -= self.batches.pop_front().map_or(0, |(_, slots)| slots.len());
                }
            }
        }
    }

    pub fn since(&self, seen: Version) -> Dirty {
        if seen == self.version {
            return Dirty::Slots(Vec::new());
        }
        self.batches.iter().rposition(|(replaced, _)| *replaced == seen).map_or(Dirty::All, |first| {
            Dirty::Slots(self.batches.range(first..).map(|(_, slots)| &slots[..]).collect::<Vec<_>>().concat())
        })
    }
}
