//! The CPU's share of a frame: `cargo bench`. Set `RAYON_NUM_THREADS=1` for figures on one core.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use geoswarm::Drone;
use geoswarm::camera::Camera;
use geoswarm::cull::{self, Frustum};
use geoswarm::geodesy::{Geodetic, SiteFrame};
use geoswarm::swarm::{DroneId, Swarm, UploadPlanner};
use glam::{DVec3, UVec2};

const COUNT: usize = 1_000_000;

fn in_grid(slot: usize, height_m: f64) -> Drone {
    Drone::at(DVec3::new(4.0 * (slot % 1000) as f64 - 2000.0, 4.0 * (slot / 1000) as f64 - 2000.0, height_m))
}

fn grid() -> Swarm {
    let mut swarm = Swarm::with_builtin_drone(SiteFrame::new(Geodetic::default()));
    swarm.add_with(COUNT, |slot| in_grid(slot, 100.0)).expect("the grid is within the limits");
    swarm
}

fn update(criterion: &mut Criterion) {
    let mut swarm = grid();
    let mut heights_m = [101.0, 102.0].into_iter().cycle();
    criterion.bench_function("update/all of a million", |bencher| {
        bencher.iter(|| heights_m.next().map(|height_m| swarm.update_all(|slot| in_grid(slot, height_m))));
    });
    for (name, stride) in [("update/many, a million", 1), ("update/many, 1 in 97 of a million", 97)] {
        let batches = [103.0, 104.0].map(|height_m| {
            (0..COUNT).step_by(stride).map(|slot| (DroneId(slot as u32), in_grid(slot, height_m))).collect::<Vec<_>>()
        });
        let mut batches = batches.iter().cycle();
        criterion.bench_function(name, |bencher| bencher.iter(|| batches.next().map(|batch| swarm.update_many(batch))));
    }
}

fn plan(criterion: &mut Criterion) {
    let (mut planner, mut random) = (UploadPlanner::new(COUNT as u32, 24), fastrand::Rng::with_seed(1));
    for count in [10_000, 100_000] {
        let dirty: Vec<_> = (0..count).map(|_| random.u32(..COUNT as u32)).collect();
        let name = format!("plan/{count} unsorted into 1,024 ranges");
        criterion.bench_function(&name, |bencher| bencher.iter(|| planner.plan(dirty.clone(), 1024)));
    }
}

fn cull(criterion: &mut Criterion) {
    let (swarm, mut mask) = (grid(), Vec::new());
    let camera = Camera::look_at(DVec3::Z * 106.0, DVec3::new(0.0, 50.0, 100.0));
    let frustum = Frustum::new(&Camera { fov_y_deg: 60.0, ..camera }, UVec2::new(1920, 1080), 0.75, 0.0);
    criterion.bench_function("cull/a million, SIMD", |bencher| {
        bencher.iter(|| cull::spheres(black_box(&frustum), swarm.positions(), &mut mask));
    });
    let mut scalar_mask = Vec::<u32>::new();
    criterion.bench_function("cull/a million, scalar", |bencher| {
        bencher.iter(|| {
            scalar_mask.clear();
            scalar_mask.resize(COUNT / 32, 0);
            for (slot, &centre) in black_box(swarm.positions()).iter().enumerate() {
                if frustum.contains(centre) {
                    scalar_mask[slot / 32] |= 1 << (slot % 32);
                }
            }
        });
    });
}

criterion_group!(benches, update, plan, cull);
criterion_main!(benches);
