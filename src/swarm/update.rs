//! Comparing new records with old ones, and bumping only the versions of what differs.

use rayon::prelude::*;

use super::record::Record;
use super::{Columns, Dirty, DroneId, Swarm, SwarmError, Version};
use crate::Drone;

/// Enough work to be worth waking a thread for.
pub(super) const DRONES_PER_TASK: usize = 2048;

/// What differs in one task's slots, a bit each.
#[derive(Default)]
struct Differences {
    matrices: [u64; DRONES_PER_TASK / 64],
    colours: [u64; DRONES_PER_TASK / 64],
    bounds: bool,
}

impl Swarm {
    /// Replaces some drones, at a cost that follows their number. Of two entries for an id, the last counts.
    pub fn update_many(&mut self, updates: &[(DroneId, Drone)]) -> Result<(), SwarmError> {
        let pack = |&(id, drone): &(DroneId, Drone)| {
            Ok((self.slot_of(id)? as u32, Record::pack(drone).ok_or(SwarmError::BadPose(id))?))
        };
        let tasks = updates.par_chunks(4 * DRONES_PER_TASK).map(|task| {
            let mut records = Vec::with_capacity(task.len());
            task.iter().try_for_each(|update| pack(update).map(|record| records.push(record))).map(|()| records)
        });
        let tasks = tasks.collect::<Result<Vec<_>, SwarmError>>()?;

        let Columns { positions, rotations, lights } = &mut self.columns;
        let (mut matrices, mut colours, mut moved) = (Vec::with_capacity(updates.len()), Vec::new(), false);
        for &(slot, record) in tasks.iter().flatten() {
            let at = slot as usize;
            let light = record.light_replacing(lights[at]);
            let new_position = std::mem::replace(&mut positions[at], record.position) != record.position;
            if new_position | (std::mem::replace(&mut rotations[at], record.rotation) != record.rotation) {
                matrices.push(slot);
            }
            if std::mem::replace(&mut lights[at], light) != light {
                colours.push(slot);
            }
            moved |= new_position;
        }
        self.note_changes(Dirty::Slots(matrices), Dirty::Slots(colours), moved);
        Ok(())
    }

    /// Replaces every drone with `drone(slot)`, on all cores. This is the fast way to move a whole swarm.
    pub fn update_all(&mut self, drone: impl Fn(usize) -> Drone + Sync) -> Result<(), SwarmError> {
        self.spare.resize(self.len());
        let (old, Columns { positions, rotations, lights }) = (&self.columns, &mut self.spare);
        let tasks = (
            positions.par_chunks_mut(DRONES_PER_TASK),
            rotations.par_chunks_mut(DRONES_PER_TASK),
            lights.par_chunks_mut(DRONES_PER_TASK),
        );
        let tasks = tasks.into_par_iter().enumerate().map(|(task, (positions, rotations, lights))| {
            let mut differences = Differences::default();
            for (at, ((position, rotation), light)) in positions.iter_mut().zip(rotations).zip(lights).enumerate() {
                let slot = task * DRONES_PER_TASK + at;
                let record = Record::pack(drone(slot)).ok_or_else(|| SwarmError::BadPose(self.ids[slot]))?;
                (*position, *rotation) = (record.position, record.rotation);
                *light = record.light_replacing(old.lights[slot]);
                let moved = record.position != old.positions[slot];
                differences.bounds |= moved;
                differences.matrices[at / 64] |= u64::from(moved || *rotation != old.rotations[slot]) << (at % 64);
                differences.colours[at / 64] |= u64::from(*light != old.lights[slot]) << (at % 64);
            }
            Ok(differences)
        });
        let tasks = tasks.collect::<Result<Vec<_>, SwarmError>>()?;

        std::mem::swap(&mut self.columns, &mut self.spare);
        let matrices = dirty_from_bits(tasks.iter().flat_map(|task| task.matrices), self.len());
        let colours = dirty_from_bits(tasks.iter().flat_map(|task| task.colours), self.len());
        self.note_changes(matrices, colours, tasks.iter().any(|task| task.bounds));
        Ok(())
    }

    /// Marks a drone with a ring, or takes the ring away. No matrix changes.
    pub fn set_highlight(&mut self, id: DroneId, highlighted: bool) -> Result<(), SwarmError> {
        let slot = self.slot_of(id)?;
        if std::mem::replace(&mut self.columns.lights[slot][3], highlighted.into()) != u8::from(highlighted) {
            self.colours.record(Dirty::Slots(vec![slot as u32]), self.len());
        }
        Ok(())
    }

    fn note_changes(&mut self, matrices: Dirty, colours: Dirty, moved: bool) {
        self.matrices.record(matrices, self.len());
        self.colours.record(colours, self.len());
        if moved {
            self.bounds = Version::fresh();
        }
    }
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
