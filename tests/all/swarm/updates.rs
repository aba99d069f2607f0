use geoswarm::geodesy::{Geodetic, SiteFrame};
use geoswarm::swarm::{Dirty, DroneId, SwarmError};
use geoswarm::{Drone, MAX_DRONES};
use glam::{DVec3, Quat};
use proptest::prelude::*;

use crate::swarm_of;

fn in_a_row(index: usize) -> Drone {
    Drone::at(DVec3::X * index as f64)
}

#[test]
fn ids_survive_removal_and_are_never_used_again() {
    let mut swarm = swarm_of(5, in_a_row);
    swarm.remove_many(&[DroneId(1), DroneId(4)]).unwrap();
    assert_eq!(swarm.add_many(&[in_a_row(50)]).unwrap(), [DroneId(5)]);
    assert_eq!(swarm.ids(), [0, 2, 3, 5].map(DroneId));
    assert_eq!(swarm.get(DroneId(3)), Some(in_a_row(3)));
    assert_eq!(swarm.get(DroneId(4)), None);

    swarm.update_many(&[(DroneId(5), in_a_row(7))]).unwrap();
    assert_eq!(swarm.get(DroneId(5)), Some(in_a_row(7)));
    assert_eq!(swarm.remove_many(&[DroneId(0), DroneId(1)]), Err(SwarmError::UnknownId(DroneId(1))));
    assert_eq!(swarm.len(), 4);
}

#[test]
fn each_kind_of_change_bumps_only_its_own_versions() {
    let mut swarm = swarm_of(3, in_a_row);
    let mut bumped_by = |change: &dyn Fn(&mut geoswarm::swarm::Swarm)| {
        let before = swarm.versions();
        change(&mut swarm);
        let after = swarm.versions();
        [
            before.structure != after.structure,
            before.matrices != after.matrices,
            before.bounds != after.bounds,
            before.colours != after.colours,
        ]
        .map(u8::from)
    };
    let (id, turned) = (DroneId(1), in_a_row(1).facing(45.0));
    assert_eq!(bumped_by(&|swarm| swarm.update_many(&[(id, in_a_row(1))]).unwrap()), [0, 0, 0, 0]);
    assert_eq!(bumped_by(&|swarm| swarm.update_many(&[(id, turned)]).unwrap()), [0, 1, 0, 0]);
    assert_eq!(bumped_by(&|swarm| swarm.update_many(&[(id, turned.lit([9; 3]))]).unwrap()), [0, 0, 0, 1]);
    assert_eq!(bumped_by(&|swarm| swarm.set_highlight(id, true).unwrap()), [0, 0, 0, 1]);
    assert_eq!(bumped_by(&|swarm| swarm.update_many(&[(id, in_a_row(8).lit([9; 3]))]).unwrap()), [0, 1, 1, 0]);
    assert_eq!(bumped_by(&|swarm| swarm.set_highlight(id, true).unwrap()), [0, 0, 0, 0]);
    let elsewhere = SiteFrame::new(Geodetic::new(-33.0, 151.0, 0.0).unwrap());
    assert_eq!(bumped_by(&|swarm| swarm.set_site(elsewhere)), [1, 0, 0, 0]);
    assert_eq!(bumped_by(&|swarm| swarm.remove_many(&[id]).unwrap()), [1, 1, 1, 1]);
}

#[test]
fn a_bad_batch_changes_nothing() {
    let mut swarm = swarm_of(5000, in_a_row);
    let before = swarm.versions();
    let good = (DroneId(0), in_a_row(99));
    assert_eq!(swarm.update_many(&[good, (DroneId(5000), in_a_row(1))]), Err(SwarmError::UnknownId(DroneId(5000))));
    let turned = |rotation| Drone { rotation, ..in_a_row(1) };
    let bad_positions = [f64::NAN, f64::INFINITY, 1e300].map(|north| Drone::at(DVec3::Y * north));
    for bad in bad_positions.into_iter().chain([turned(Quat::NAN), turned(Quat::from_array([0.0; 4]))]) {
        assert_eq!(swarm.update_many(&[good, (DroneId(7), bad)]), Err(SwarmError::BadPose(DroneId(7))));
        assert_eq!(
            swarm.update_all(|slot| if slot == 4321 { bad } else { good.1 }),
            Err(SwarmError::BadPose(DroneId(4321)))
        );
        assert_eq!(swarm.add_many(&[good.1, bad]), Err(SwarmError::BadPose(DroneId(5001))));
    }
    assert_eq!(swarm.add_with(MAX_DRONES, in_a_row), Err(SwarmError::TooMany(MAX_DRONES + 5000)));
    assert_eq!((swarm.versions(), swarm.len(), swarm.get(DroneId(0))), (before, 5000, Some(in_a_row(0))));
}

#[test]
fn a_version_of_another_swarm_means_everything() {
    assert_eq!(swarm_of(3, in_a_row).matrices_since(swarm_of(3, in_a_row).versions().matrices), Dirty::All);
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn a_position_anywhere_on_earth_is_kept_to_half_a_millimetre(enu in prop::array::uniform3(-1.3e7..1.3e7), heading in 0.0..360.0_f32) {
        let drone = Drone::at(enu.into()).facing(heading).lit([1, 2, 3]);
        let kept = swarm_of(1, |_| drone).get(DroneId(0)).unwrap();
        prop_assert!((kept.position - drone.position).abs().max_element() <= 0.000_501);
        prop_assert!((kept.rotation * glam::Vec3::Y).distance(drone.rotation * glam::Vec3::Y) < 1e-4);
        prop_assert_eq!(kept.light, drone.light);
    }

    #[test]
    fn both_update_calls_report_exactly_the_slots_that_changed(
        moved in prop::collection::btree_set(0..5000_u32, 0..200),
        recoloured in prop::collection::btree_set(0..5000_u32, 0..200),
    ) {
        let drone = |slot: usize| {
            let drone = in_a_row(slot).facing(if moved.contains(&(slot as u32)) { 10.0 } else { 0.0 });
            drone.lit([u8::from(recoloured.contains(&(slot as u32))); 3])
        };
        let mut one_by_one = swarm_of(5000, in_a_row);
        let (mut all_at_once, seen) = (one_by_one.clone(), one_by_one.versions());
        all_at_once.update_all(drone).unwrap();
        for batch in [0..2500, 2500..5000] {
            one_by_one.update_many(&batch.map(|slot| (DroneId(slot as u32), drone(slot))).collect::<Vec<_>>()).unwrap();
        }
        for swarm in [one_by_one, all_at_once] {
            prop_assert_eq!(swarm.matrices_since(seen.matrices), Dirty::Slots(moved.iter().copied().collect()));
            prop_assert_eq!(swarm.colours_since(seen.colours), Dirty::Slots(recoloured.iter().copied().collect()));
        }
    }
}
