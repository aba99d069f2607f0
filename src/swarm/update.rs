//! Comparing new records with old ones, and bumping only the versions of what differs.

use std::mem::replace;

use rayon::prelude::*;

use super::record::{self, BLOCK, HIGHLIGHT, Light, Position, Rotation};
use super::{Columns, DRONES_PER_TASK, Dirty, DroneId, Swarm, SwarmError, Version};
use crate::Drone;

/// What differs in one task's slots, a bit each.
#[derive(Default)]
struct Differences {
    matrices: [u64; DRONES_PER_TASK / BLOCK],
    colours: [u64; DRONES_PER_TASK / BLOCK],
    bounds: bool,
}

impl Swarm {
    /// Replaces some drones, at a cost that follows their number. Of two entries for an id, the last counts.
    pub fn update_many(&mut self, updates: &[(DroneId, Drone)]) -> Result<(), SwarmError> {
        // Packing is so quick that a task is not worth waking a thread for.
        let tasks = updates.par_chunks(DRONES_PER_TASK).with_min_len(8).map(|task| self.pack_updates(task));
        let tasks = tasks.collect::<Result<Vec<_>, _>>()?;

        self.stop_playing();
        let Columns { positions, rotations, lights } = &mut self.columns;
        let (mut matrices, mut colours, mut moved) = (Vec::with_capacity(updates.len()), Vec::new(), false);
        for &(slot, position, rotation, colour) in tasks.iter().flatten() {
            let at = slot as usize;
            let has_moved = replace(&mut positions[at], position) != position;
            if has_moved | (replace(&mut rotations[at], rotation) != rotation) {
                matrices.push(slot);
            }
            if lights[at] & !HIGHLIGHT != colour {
                lights[at] = lights[at] & HIGHLIGHT | colour;
                colours.push(slot);
            }
            moved |= has_moved;
        }
        self.note_changes(Dirty::Slots(matrices), Dirty::Slots(colours), moved);
        Ok(())
    }

    /// Replaces every drone with `drone(slot)`, on all cores. This is the fast way to move a whole swarm.
    pub fn update_all(&mut self, drone: impl Fn(usize) -> Drone + Sync) -> Result<(), SwarmError> {
        self.stop_playing();
        self.spare.0.resize(self.len());
        let old = &self.columns;
        let tasks = self.spare.0.tasks_from(0).enumerate().map(|(task, (positions, rotations, lights))| {
            let (first, mut differences) = (task * DRONES_PER_TASK, Differences::default());
            let packed = record::pack(
                positions.len(),
                |at| drone(first + at),
                |within, block| {
                    let (len, word, slots) =
                        (within.len(), within.start / BLOCK, first + within.start..first + within.end);
                    let moved = different(&block.positions, &old.positions[slots.clone()]);
                    differences.bounds |= moved != 0;
                    // Where all have moved, as they usually have, their old rotations need not even be read.
                    let turned =
                        if moved == u64::MAX { 0 } else { different(&block.rotations, &old.rotations[slots.clone()]) };
                    differences.matrices[word] = moved | turned;
                    positions[within.clone()].copy_from_slice(&block.positions[..len]);
                    rotations[within.clone()].copy_from_slice(&block.rotations[..len]);
                    let (lights, old_lights) = (&mut lights[within], &old.lights[slots]);
                    for ((light, old), colour) in lights.iter_mut().zip(old_lights).zip(&block.lights) {
                        *light = old & HIGHLIGHT | colour;
                    }
                    differences.colours[word] = if lights == old_lights { 0 } else { different(lights, old_lights) };
                },
            );
            packed.map(|()| differences).map_err(|at| SwarmError::BadPose(self.ids[first + at]))
        });
        let tasks = tasks.collect::<Result<Vec<_>, SwarmError>>()?;

        std::mem::swap(&mut self.columns, &mut self.spare.0);
        let matrices = dirty_from_bits(tasks.iter().flat_map(|task| task.matrices), self.len());
        let colours = dirty_from_bits(tasks.iter().flat_map(|task| task.colours), self.len());
        self.note_changes(matrices, colours, tasks.iter().any(|task| task.bounds));
        Ok(())
    }

    /// Marks a drone with a ring, or takes the ring away. No matrix changes.
    pub fn set_highlight(&mut self, id: DroneId, highlighted: bool) -> Result<(), SwarmError> {
        let slot = self.slot_of(id)?;
        if (self.columns.lights[slot] & HIGHLIGHT != 0) != highlighted {
            self.columns.lights[slot] ^= HIGHLIGHT;
            for journal in [&mut self.colours, &mut self.highlights] {
                journal.record(Dirty::Slots(vec![slot as u32]), self.ids.len());
            }
        }
        Ok(())
    }

    fn pack_updates(&self, updates: &[(DroneId, Drone)]) -> Result<Vec<(u32, Position, Rotation, Light)>, SwarmError> {
        let mut records = Vec::with_capacity(updates.len());
        let packed = record::pack(
            updates.len(),
            |at| updates[at].1,
            |indices, block| {
                records.extend(
                    (0..indices.len()).map(|at| (0, block.positions[at], block.rotations[at], block.lights[at])),
                );
            },
        );
        packed.map_err(|at| SwarmError::BadPose(updates[at].0))?;
        for (record, &(id, _)) in records.iter_mut().zip(updates) {
            record.0 = self.slot_of(id)? as u32;
        }
        Ok(records)
    }

    fn note_changes(&mut self, matrices: Dirty, colours: Dirty, moved: bool) {
        self.matrices.record(matrices, self.len());
        self.colours.record(colours, self.len());
        if moved {
            self.bounds = Version::fresh();
        }
    }
}

/// A bit for each of a block's values that differs.
#[inline]
fn different<T: PartialEq>(new: &[T], old: &[T]) -> u64 {
    new.iter().zip(old).enumerate().fold(0, |bits, (lane, (new, old))| bits | u64::from(new != old) << lane)
}

/// Listing slots is serial work, so past an eighth of a large swarm it is quicker to send them all.
fn dirty_from_bits(words: impl Iterator<Item = u64> + Clone, len: usize) -> Dirty {
    let count: usize = words.clone().map(|word| word.count_ones() as usize).sum();
    if count > DRONES_PER_TASK.max(len / 8) {
        return Dirty::All;
    }
    let mut slots = Vec::with_capacity(count);
    for (index, mut word) in words.enumerate() {
        while word != 0 {
            slots.push(index as u32 * 64 + word.trailing_zeros());
            word &= word - 1;
        }
    }
    Dirty::Slots(slots)
}
