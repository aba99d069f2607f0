use geoswarm::Drone;
use geoswarm::formation::{Fleet, Flight, Layout, Plane, Step, Target};
use geoswarm::geodesy::{Geodetic, SiteFrame};
use geoswarm::job::Progress;
use geoswarm::show::Placement;
use glam::{DVec3, Vec3};

use super::{bounds, closest_approach, form, lit};

const TICK_S: f64 = 0.25;

/// With a bearing of 90°, the show's axes are the site's.
fn drones(flight: &Flight, time_s: f64, bearing_deg: f64) -> Vec<Drone> {
    let moment = flight.at(time_s, &Placement::new(SiteFrame::new(Geodetic::default()), bearing_deg));
    (0..flight.fleet().count).map(|index| moment.drone(index)).collect()
}

/// Watches a swarm tick by tick, as the window does, across every change of plan.
#[derive(Default)]
struct Watcher {
    now_s: f64,
    last: Vec<Drone>,
    velocities: Vec<DVec3>,
}

impl Watcher {
    fn watch(&mut self, flight: &Flight, until_s: f64) {
        while self.now_s < until_s {
            self.now_s += TICK_S;
            let drones = drones(flight, self.now_s, 90.0);
            let [from, to] = [&self.last, &drones].map(|drones| Vec::from_iter(drones.iter().map(|d| d.position)));
            let velocities: Vec<_> = from.iter().zip(&to).map(|(from, to)| (to - from) / TICK_S).collect();
            assert!(closest_approach(&from, &to) > 3.0 && to.iter().all(|at| at.z > 9.9), "at {} s", self.now_s);
            assert!(
                velocities.iter().all(|v| v.truncate().length() <= 10.0 && v.z.abs() <= 2.0),
                "at {} s",
                self.now_s
            );
            assert!(velocities.iter().zip(&self.velocities).all(|(a, b)| a.distance(*b) <= 4.0 * TICK_S));
            assert!(self.last.iter().zip(&drones).all(|(a, b)| (0..3).all(|c| a.light[c].abs_diff(b.light[c]) < 40)));
            (self.last, self.velocities) = (drones, velocities);
        }
    }
}

#[test]
fn cruise_rolls_in_colour_within_the_limits_and_its_bounds() {
    for layout in [Layout::Grid, Layout::Circle, Layout::Random] {
        let flight = Flight::cruise(&Fleet { layout, ..Fleet::of(80) }).unwrap();
        Watcher::default().watch(&flight, 40.0);
        let (min, max) = flight.bounds();
        let (now, later) = (drones(&flight, 1e6, 90.0), drones(&flight, 1e6 + 5.0, 90.0));
        assert!(now.iter().all(|drone| drone.position.clamp(min, max).distance(drone.position) < 1e-6));
        assert!(now.iter().zip(&later).any(|(a, b)| a.position.distance(b.position) > 2.0 && a.light != b.light));
        assert!(!flight.is_still(1e6));
    }
}

#[test]
fn interruptions_at_any_moment_keep_every_limit() {
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let layout = [Layout::Grid, Layout::Circle, Layout::Random][seed as usize % 3];
        let fleet = Fleet { layout, ..Fleet::of(random.usize(30..90)) };
        let (mut flight, mut watcher) = (Flight::cruise(&fleet).unwrap(), Watcher::default());
        watcher.watch(&flight, 3.0);
        for text in ["HI", "27", "♥", "", "I", "X", ""] {
            let plane = if random.bool() { Plane::Flat } else { Plane::Upright };
            let formation = form(&Step { plane, size_m: Some(50.0), ..Step::text(text) }, fleet.count).ok();
            let target = formation.as_ref().map_or(Target::Cruise, Target::Formation);
            let typed_s = watcher.now_s;
            let planned = flight.redirect(typed_s, target, &Progress::default()).unwrap();
            watcher.watch(&flight.halted(typed_s), typed_s + 6.0 * random.f64());
            flight = planned.departing_after(watcher.now_s);
            watcher.watch(&flight, watcher.now_s + (flight.arrival_s() - watcher.now_s) * random.f64() * 1.2);
        }
        watcher.watch(&flight, flight.arrival_s() + 5.0);
        let homes = fleet.homes().unwrap();
        assert!(homes.iter().all(|home| watcher.last.iter().any(|d| d.position.with_z(0.0).distance(*home) < 1e-3)));
    }
}

#[test]
fn it_arrives_at_the_formation_leaning_into_its_acceleration() {
    let formation = form(&Step { plane: Plane::Flat, ..Step::text("HELLO") }, 100).unwrap();
    let cruise = Flight::cruise(&Fleet::of(100)).unwrap();
    let flight = cruise.redirect(5.0, Target::Formation(&formation), &Progress::default()).unwrap();
    assert!(flight.is_still(flight.arrival_s()) && !flight.is_still(flight.arrival_s() - 0.1));
    let formed = drones(&flight, flight.arrival_s(), 90.0);
    for (place, light) in formation.positions().iter().zip(formation.lights()) {
        assert!(formed.iter().any(|drone| drone.position.distance(*place) < 1e-6 && drone.light == *light));
    }
    let (min, max) = bounds(&lit(&formation));
    assert!(flight.bounds().0.distance(min) < 1e-6 && flight.bounds().1.distance(max) < 1e-6);

    let [before, now, after] = [0.9, 1.0, 1.1].map(|flown_s| drones(&flight, flight.departure_s() + flown_s, 30.0));
    for ((before, now), after) in before.iter().zip(&now).zip(&after) {
        let acceleration = (before.position - 2.0 * now.position + after.position) / 0.01;
        let up = (now.rotation * Vec3::Z).as_dvec3();
        assert!((up.truncate() / up.z * 9.81).distance(acceleration.truncate()) < 0.1);
    }
    assert!(now.iter().any(|drone| (drone.rotation * Vec3::Z).z < 0.998));
    let nose = drones(&flight, 0.0, 90.0)[0].rotation * Vec3::Y;
    assert!(nose.distance(Vec3::X) < 1e-6, "drones face the show's +X");
}
