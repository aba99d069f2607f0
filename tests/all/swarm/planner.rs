use geoswarm::swarm::{PlanError, UploadPlanner};
use proptest::prelude::*;

fn starts_and_counts(planner: &UploadPlanner) -> Vec<(u32, usize)> {
    planner.ranges().iter().map(|range| (range.start, range.len())).collect()
}

#[test]
fn the_worked_example() {
    let mut planner = UploadPlanner::new(1024, 64);
    planner.plan(vec![3, 4, 900], 2).unwrap();
    assert_eq!((starts_and_counts(&planner), planner.calls(), planner.bytes()), (vec![(3, 2), (900, 1)], 2, 192));
    planner.plan(vec![3, 4, 900], 1).unwrap();
    assert_eq!((starts_and_counts(&planner), planner.bytes()), (vec![(3, 898)], 57_472));

    assert_eq!(planner.plan(vec![4, 1024], 1), Err(PlanError::OutOfRange { index: 1024, len: 1024 }));
    assert_eq!(planner.plan(vec![4], 0), Err(PlanError::NoBudget));
    assert_eq!(starts_and_counts(&planner), [(3, 898)]);
}

#[test]
fn nothing_dirty_is_no_call_and_nearly_all_is_one() {
    let mut planner = UploadPlanner::new(1000, 4);
    planner.plan((0..1000).filter(|index| index % 50 != 0).collect(), 100).unwrap();
    assert_eq!(starts_and_counts(&planner), [(0, 1000)]);
    planner.plan(Vec::new(), 100).unwrap();
    assert_eq!((planner.calls(), planner.bytes()), (0, 0));
}

proptest! {
    #![proptest_config(super::seeded())]

    /// The reference tries every subset of a small column.
    #[test]
    fn a_plan_is_the_smallest_cover_within_its_budget(dirty in prop::collection::vec(0..14_u32, 0..12), budget in 1..5_usize) {
        let wanted = dirty.iter().fold(0_u32, |bits, index| bits | 1 << index);
        let covers = (0..1_u32 << 14).filter(|sent| sent & wanted == wanted && (sent & !(sent << 1)).count_ones() as usize <= budget);
        let mut planner = UploadPlanner::new(14, 1);
        planner.plan(dirty, budget).unwrap();
        let sent = planner.ranges().iter().cloned().flatten().fold(0_u32, |bits, index| bits | 1 << index);
        prop_assert_eq!(sent & wanted, wanted);
        prop_assert!(planner.calls() <= budget);
        prop_assert_eq!(Some(planner.bytes() as u32), covers.map(u32::count_ones).min());
    }
}
