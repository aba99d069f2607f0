use geoswarm::Drone;
use geoswarm::bench::{BenchError, Contest, Grid, GridScene, Workload, compare, time_frames};
use geoswarm::job::Progress;
use geoswarm::render::Shot;
use geoswarm::swarm::DroneId;
use glam::{DVec3, Vec3};

use super::renderer;

fn grid(scene: GridScene, count: usize) -> Grid {
    Grid::new(scene, count, crate::swarm_of(0, |_| Drone::ABSENT).airframe().clone()).unwrap()
}

/// The formulas of docs/performance.md, written out with plain sines.
#[test]
fn the_scenes_move_as_they_are_defined() {
    for (scene, id, time_s) in
        [(GridScene::Overview, 123, 1.5), (GridScene::Sparse, 194, 1.5), (GridScene::Sparse, 195, 0.0)]
    {
        let drone = grid(scene, 200).shot(90).unwrap().swarm.get(DroneId(id)).unwrap();
        let phase = std::f64::consts::TAU * (f64::from(id) * 0.618_033_988_7).fract();
        let home = DVec3::new(4.0 * f64::from(id % 15) - 30.0, 4.0 * f64::from(id / 15) - 30.0, 100.0);
        let (sin, cos) = (time_s + phase).sin_cos();
        assert!(drone.position.distance(home + DVec3::new(cos, sin, 2.0 * (time_s / 2.0 + phase).sin())) < 1e-4);
        assert!((drone.rotation * Vec3::NEG_X).as_dvec3().distance(DVec3::new(cos, sin, 0.0)) < 1e-3);
    }
}

#[test]
fn a_sparse_frame_sends_only_its_movers() {
    let timing =
        time_frames(&mut renderer(), &mut grid(GridScene::Sparse, 970), Some(1), Some(2), &Progress::default())
            .unwrap();
    assert_eq!((timing.upload_calls, timing.upload_bytes, timing.runs_ms.len()), (10, 8 + 10 * 32, 3));
}

#[test]
fn every_contest_finds_its_pictures_the_same() {
    for (contest, ways) in [(Contest::Draws, 2), (Contest::Uploads, 4), (Contest::Culling, 3)] {
        let comparison = compare(
            &mut renderer(),
            &mut grid(GridScene::Overview, 12),
            contest,
            Some(0),
            Some(11),
            &Progress::default(),
        );
        let contenders = comparison.unwrap().contenders;
        assert_eq!(contenders.len(), ways);
        for way in contenders {
            let rank = |ms| way.samples_ms.iter().filter(|&&sample_ms| sample_ms < ms).count();
            assert_eq!((way.samples_ms.len(), [way.p10_ms, way.median_ms, way.p90_ms].map(rank)), (11, [1, 5, 9]));
        }
    }
}

#[test]
fn different_pictures_get_no_times() {
    /// Never draws the same frame twice.
    struct Drifting(Grid, u32);
    impl Workload for Drifting {
        fn shot(&mut self, _: u32) -> Result<Shot<'_>, BenchError> {
            self.1 += 20;
            self.0.shot(self.1)
        }
    }
    let mut drifting = Drifting(grid(GridScene::Overview, 12), 0);
    let comparison = compare(&mut renderer(), &mut drifting, Contest::Culling, None, None, &Progress::default());
    assert!(matches!(comparison, Err(BenchError::DifferentPictures("off", "cpu"))));
}
