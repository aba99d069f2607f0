//! The slow parts of a storyboard's plan, kept so that an edit redoes only what it changes.

use std::sync::Arc;

use glam::DVec3;

use super::transition::Transition;
use super::{Formation, FormationError, Step};
use crate::files::{self, Found};

/// What one plan was made of. It holds for one fleet.
#[derive(Debug, Default)]
pub(super) struct PlanCache {
    formations: Memo<ShapeKey, Formation>,
    /// By the places at both ends.
    transitions: Memo<[Arc<Vec<DVec3>>; 2], Arc<Transition>>,
}

/// A step without its times, and the size and date of each file that it names.
type ShapeKey = (Step, Vec<Found>);

type Memo<K, V> = Vec<(K, V)>;

impl PlanCache {
    /// A step's formation: from this plan or the `earlier` one if either has it, or else from `make`.
    pub fn formation(
        &mut self,
        earlier: &Self,
        step: &Step,
        make: impl FnOnce() -> Result<Formation, FormationError>,
    ) -> Result<Formation, FormationError> {
        let mut step = Step { at_s: None, hold_s: 0.0, ..step.clone() };
        let is_dated = |found: &Found| matches!(found, Found::File { changed: Some(_), .. });
        // Nothing else, such as a folder, shows whether it has changed.
        let Some(stamps) = step.paths_mut().map(|path| files::find(path).ok().filter(is_dated)).collect() else {
            return make();
        };
        recall(&mut self.formations, &earlier.formations, (step, stamps), make)
    }

    /// The same for the way between two formations.
    pub fn transition(
        &mut self,
        earlier: &Self,
        ends: [&Formation; 2],
        make: impl FnOnce() -> Result<Transition, FormationError>,
    ) -> Result<Arc<Transition>, FormationError> {
        let places = ends.map(|end| end.positions.clone());
        recall(&mut self.transitions, &earlier.transitions, places, || make().map(Arc::new))
    }
}

fn recall<K: PartialEq, V: Clone>(
    memo: &mut Memo<K, V>,
    earlier: &Memo<K, V>,
    key: K,
    make: impl FnOnce() -> Result<V, FormationError>,
) -> Result<V, FormationError> {
    let known = memo.iter().chain(earlier).find(|(known, _)| *known == key);
    let value = known.map_or_else(make, |(_, value)| Ok(value.clone()))?;
    memo.push((key, value.clone()));
    Ok(value)
}

#[cfg(test)]
mod tests {
    use super::super::{Fleet, Flight, Storyboard, no_point_files};
    use super::*;
    use crate::job::Progress;

    /// The formations and the transitions that the plan of `steps` does not take from that of A, B, C, D.
    fn redone(count: usize, edit: impl FnOnce(&mut Vec<Step>)) -> [Vec<usize>; 2] {
        let plan = |storyboard: &Storyboard, earlier: Option<&Flight>| {
            storyboard.flight_after(earlier, &no_point_files, &Progress::default()).unwrap()
        };
        let mut storyboard = Storyboard { fleet: Fleet::of(20), steps: ["A", "B", "C", "D"].map(Step::text).into() };
        let before = plan(&storyboard, None);
        storyboard.fleet.count = count;
        edit(&mut storyboard.steps);
        let (new, old) = (plan(&storyboard, Some(&before)).cache, before.cache);
        let is_new_formation = |at: &usize| {
            !old.formations.iter().any(|it| Arc::ptr_eq(&it.1.positions, &new.formations[*at].1.positions))
        };
        let is_new_transition =
            |at: &usize| !old.transitions.iter().any(|it| Arc::ptr_eq(&it.1, &new.transitions[*at].1));
        [
            (0..new.formations.len()).filter(is_new_formation).collect(),
            (0..new.transitions.len()).filter(is_new_transition).collect(),
        ]
    }

    #[test]
    fn an_edit_redoes_only_its_step_and_the_flights_beside_it() {
        assert_eq!(redone(20, |steps| steps[1] = Step::text("X")), [vec![1], vec![1, 2]]);
        assert_eq!(redone(20, |steps| _ = steps.remove(1)), [vec![], vec![1]]);
        assert_eq!(redone(20, |steps| steps[2].hold_s = 3.0), [[0; 0]; 2]);
        assert_eq!(redone(20, |steps| steps[2].colour = "red".parse().ok()), [vec![2], vec![]]);
        assert_eq!(redone(21, |_| ()), [vec![0, 1, 2, 3], vec![0, 1, 2, 3, 4]]);
    }
}
