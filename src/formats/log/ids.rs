//! Which vehicle each row of a table belongs to.

use std::collections::HashMap;

use crate::MAX_DRONES;
use crate::formats::FormatError;

/// A list of ids. They stay bytes, since two that are not UTF-8 could become the same text.
#[derive(Default)]
pub(super) struct IdColumn {
    /// All ids, one after the other.
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl IdColumn {
    pub fn with_capacity(ids: usize) -> Self {
        Self { bytes: Vec::with_capacity(8 * ids), ends: Vec::with_capacity(ids) }
    }

    #[inline]
    pub fn push(&mut self, id: &[u8]) {
        self.bytes.extend_from_slice(id);
        self.ends.push(self.bytes.len());
    }

    /// Empty past the end, as for a table without ids.
    #[inline]
    pub fn get(&self, at: usize) -> &[u8] {
        let start = self.ends.get(at.wrapping_sub(1)).copied().unwrap_or(0);
        self.ends.get(at).map_or(&[], |&end| &self.bytes[start..end])
    }
}

/// Numbers ids in the order in which they first appear.
#[derive(Default)]
pub(super) struct Ids {
    known: IdColumn,
    by_id: HashMap<Box<[u8]>, usize>,
    /// For each id, the one that came after it the last time. Most files keep their order, which spares the hashing.
    followers: Vec<usize>,
    last: usize,
}

impl Ids {
    #[inline]
    pub fn index_of(&mut self, id: &[u8]) -> Result<usize, FormatError> {
        self.last = match self.followers.get(self.last) {
            Some(&guess) if self.known.get(guess) == id => guess,
            _ => self.look_up(id)?,
        };
        Ok(self.last)
    }

    pub fn contains(&self, id: &[u8]) -> bool {
        self.by_id.contains_key(id)
    }

    fn look_up(&mut self, id: &[u8]) -> Result<usize, FormatError> {
        let index = self.by_id.get(id).copied().unwrap_or(self.followers.len());
        if index == MAX_DRONES {
            return Err(FormatError::too_large("vehicles", MAX_DRONES as u64));
        } else if index == self.followers.len() {
            self.by_id.insert(id.into(), index);
            self.known.push(id);
            self.followers.push(index);
        }
        self.followers[self.last] = index;
        Ok(index)
    }
}
