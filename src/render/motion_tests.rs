//! What the GPU makes of a playing swarm, read back and compared with the exact motion.

use std::sync::Arc;

use glam::{DVec3, Mat3, Quat, Vec4, Vec4Swizzles};

use super::Uploads;
use super::instances::Instances;
use crate::Drone;
use crate::formation::{Fleet, Flight, Step, Storyboard, Target, no_point_files};
use crate::geodesy::{Geodetic, SiteFrame};
use crate::gpu::{Gpu, Readback};
use crate::job::Progress;
use crate::scene::{Motion, PlacedMotion};
use crate::show::{Attitude, Lights, Path, Placement, Show, Track, Turns};
use crate::swarm::Swarm;

/// Four texels of so many drones make whole rows of a readback.
const COUNT: usize = 48;

fn on_gpu(gpu: &Gpu, instances: &mut Instances, swarm: &Swarm) -> Vec<Drone> {
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    instances.send(gpu, &mut encoder, swarm, Uploads::Planned { budget: 9 }).unwrap();
    instances.unpack(&mut encoder.begin_compute_pass(&Default::default()));
    let (buffer, matrices) =
        (gpu.buffer("test", 68 * COUNT, wgpu::BufferUsages::MAP_READ), instances.matrices.texture());
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(16 * COUNT as u32), ..Default::default() };
    encoder.copy_texture_to_buffer(
        matrices.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        matrices.size(),
    );
    encoder.copy_buffer_to_buffer(&instances.lights, 0, &buffer, 64 * COUNT as u64, 4 * COUNT as u64);
    let readback = Readback::of_buffer(&encoder, buffer);
    gpu.wait(Some(gpu.queue.submit([encoder.finish()]))).unwrap();
    let drone = |bytes: &[u8], slot: usize| {
        let [x, y, z, centre]: [Vec4; 4] =
            [0, 1, 2, 3].map(|row| bytemuck::pod_read_unaligned(&bytes[16 * (row * COUNT + slot)..][..16]));
        Drone {
            position: centre.xyz().as_dvec3() + DVec3::new(x.w.into(), y.w.into(), z.w.into()),
            rotation: Quat::from_mat3(&Mat3::from_cols(x.xyz(), y.xyz(), z.xyz())),
            light: bytes[64 * COUNT + 4 * slot..][..3].try_into().unwrap(),
            present: centre.w > 0.0,
        }
    };
    readback.read(|bytes| (0..COUNT).map(|slot| drone(bytes, slot)).collect()).unwrap().0
}

/// Plays from each of `starts_s` in short and long steps, and then goes to each of `moments_s`.
fn assert_agreement(motion: Motion, starts_s: &[f64], moments_s: &[f64], light_error: u8) {
    let (gpu, site) = (Gpu::headless().unwrap(), SiteFrame::new(Geodetic::default()));
    let mut swarm = Swarm::with_builtin_drone(site);
    swarm.add_with(COUNT, |_| Drone::ABSENT).unwrap();
    swarm.play(Arc::new(PlacedMotion { motion, placement: Placement::new(site, 33.0), show_bounds: None }));
    let (mut instances, mut random) = (Instances::new(&gpu, &swarm, None), fastrand::Rng::with_seed(3));
    let mut times_s = Vec::new();
    for &start_s in starts_s {
        times_s
            .extend(std::iter::successors(Some(start_s), |time_s| Some(time_s + 0.7 * random.f64().powi(3))).take(100));
    }
    for &time_s in times_s.iter().chain(moments_s) {
        swarm.seek(time_s);
        for (found, &id) in on_gpu(&gpu, &mut instances, &swarm).into_iter().zip(swarm.ids()) {
            let exact = swarm.get(id).unwrap();
            let agrees = found.position.distance(exact.position) < 0.001
                && found.rotation.dot(exact.rotation).abs() > 1_f32.to_radians().cos()
                && found.light.iter().zip(exact.light).all(|(found, exact)| found.abs_diff(exact) <= light_error);
            assert!(
                found.present == exact.present && (agrees || !exact.present),
                "{id} at {time_s} s: {found:?} {exact:?}"
            );
        }
    }
}

#[test]
fn a_storyboard_with_legs_of_kilometres_is_followed_within_a_millimetre() {
    let steps = vec![Step::text("A"), Step { size_m: Some(60_000.0), hold_s: 0.3, ..Step::text("I") }];
    let flight = Storyboard { fleet: Fleet::of(COUNT), steps }.flight(&no_point_files, &Progress::default()).unwrap();
    let changes_s = flight.leg_changes_s();
    let starts_s: Vec<_> = changes_s.iter().map(|time_s| time_s - 8.0).chain([9_000.0]).collect();
    assert_agreement(Motion::Flight(flight), &starts_s, &[&changes_s[..], &[0.0, 1e9]].concat(), 2);
}

#[test]
fn a_cruise_is_followed_as_it_goes_on_brakes_and_starts_again() {
    // Its colours turn corners, which a segment's even fade cuts.
    const LIGHT_ERROR: u8 = 24;
    for fleet in [Fleet::of(COUNT), Fleet { spacing_m: 100.0, ..Fleet::of(COUNT) }] {
        let cruise = Flight::cruise(&fleet).unwrap();
        let again = cruise.redirect(20.3, Target::Cruise, &Progress::default()).unwrap();
        let starts_s = [18.0, again.arrival_s() - 3.0];
        assert_agreement(Motion::Flight(cruise), &[0.0, 1e8], &[], LIGHT_ERROR);
        assert_agreement(Motion::Flight(again), &starts_s, &[], LIGHT_ERROR);
    }
}

/// Curves of every degree with gaps, anywhere on Earth; lights that jump, fade and loop; and all kinds of attitude.
fn random_track(seed: usize) -> Track {
    let mut random = fastrand::Rng::with_seed(seed as u64);
    let mut point = |reach_m: f64| (DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5) * reach_m;
    let (home, mut path) = (point([100.0, 1.4e7][seed % 2]), [Path::default(), Path::logged()][seed / 2 % 2].clone());
    let is_logged = seed.is_multiple_of(3);
    // A drone that leans into its acceleration must have one that a drone could.
    let reach_m = if is_logged { 30_000.0 } else { 0.5 };
    for key in 0..8 {
        let controls: Vec<_> = (0..(seed + key) % 7).map(|_| home + point(reach_m)).collect();
        match 2.0 * key as f64 + 1.0 {
            time_s if key == 5 && seed.is_multiple_of(5) => path.reappear_at(time_s, home),
            time_s => path.curve_to(time_s, &controls, home + point(reach_m)),
        };
    }
    let (mut lights, mut turns) = (Lights::steady([9, 0, 255]), Turns::default());
    lights.jump_to(0.1, [255, 0, 0]);
    lights.fade_to(0.4, [0, 255, 0]);
    lights.jump_to(0.7, [0, 0, 255]);
    lights.repeat(0.1, 0.7, 3.1);
    lights.fade_to(4.0, [200, 100, 0]);
    lights.repeat(0.4, 4.0, 11.2);
    lights.fade_to(14.0, [0; 3]);
    (0..6).for_each(|key| turns.turn_to(f64::from(key / 2 * 5), Quat::from_scaled_axis(point(6.0).as_vec3())));
    let yaw = Attitude::Yaw([(1.0, 0.0), (4.0, 720.0), (9.5, -10.0)].into());
    let attitude = [Attitude::Logged(turns), yaw, Attitude::Forward][seed % 3].clone();
    Track { path, lights, attitude, ..Track::default() }
}

#[test]
fn shows_and_logs_are_followed_anywhere_on_earth_and_at_their_very_keys() {
    let show = Show { tracks: (0..COUNT).map(random_track).collect(), ..Show::default() };
    for (track, time_s) in show.tracks.iter().zip((0..).map(|third| f64::from(third) / 3.0)) {
        assert_eq!(track.path.position_at(time_s), track.path.segment_at(time_s).map(|it| it.position(time_s)));
    }
    let keys_s = [0.0, 0.09, 0.1, 0.7, 0.99, 1.0, 4.99, 5.0, 8.99, 9.0, 9.01, 11.0, 14.99, 15.0, 15.01, 15.0];
    assert_agreement(Motion::Show(Arc::new(show)), &[-1.0, 3.0, 0.0], &keys_s, 1);
}

/// Their keys' times round to f32 in either direction, and frames fall a hair before them.
#[test]
fn rows_with_a_light_at_each_key_are_followed_with_one_segment_a_row() {
    let mut track = Track::default();
    for row in 0..30_u8 {
        let time_s = f64::from(row).powi(2) / 10.0;
        track.path.line_to(time_s, DVec3::X * f64::from(row % 3) * 20.0);
        track.lights.fade_to(time_s, [row % 2 * 200; 3]);
    }
    let placement = Placement::new(SiteFrame::new(Geodetic::default()), 0.0);
    let ends_s = std::iter::successors(Some(0.0), |&time_s| Some(track.motion_at(time_s, &placement).1));
    assert!(ends_s.take(30).eq(track.path.key_times_s()));

    let around = |time_s: f64| [time_s - 0.02, time_s.next_down(), time_s + 0.01, time_s + 0.05];
    let moments_s: Vec<_> = track.path.key_times_s().flat_map(around).collect();
    assert_agreement(
        Motion::Show(Arc::new(Show { tracks: vec![track; COUNT], ..Show::default() })),
        &[],
        &moments_s,
        1,
    );
}
