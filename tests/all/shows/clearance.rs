use geoswarm::geodesy::{Geodetic, Ground, GroundRange, Height, SiteFrame, geoid_height_m};
use geoswarm::safety::{CheckError, Clearances, Envelope, Surroundings, Zone};
use geoswarm::show::Placement;
use glam::DVec2;

use super::*;

const GROUND_M: f64 = 500.0;

fn site() -> SiteFrame {
    SiteFrame::new(Geodetic::new(47.0, 11.0, GROUND_M + geoid_height_m(47.0, 11.0)).unwrap())
}

/// A ring through points that are metres east and north of the site.
fn ring(corners: &[[f64; 2]]) -> Vec<DVec2> {
    let place = |&[east, north]: &[f64; 2]| site().geodetic_from_enu(DVec3::new(east, north, 0.0)).unwrap();
    corners.iter().map(place).map(|place| DVec2::new(place.lon_deg, place.lat_deg)).collect()
}

fn rectangle([west, south]: [f64; 2], [east, north]: [f64; 2]) -> Zone {
    let rings = vec![ring(&[[west, south], [east, south], [east, north], [west, north]])];
    Zone { name: format!("{west}"), rings, ..Zone::default() }
}

fn measured(show: &Show, bearing_deg: f64, surroundings: Surroundings) -> Clearances {
    let (progress, placement) = (Progress::default(), Placement::new(site(), bearing_deg));
    Envelope::of(show, &progress).unwrap().clearances(show, Some(&placement), &surroundings, &progress).unwrap()
}

/// One drone takes off and flies 100 m along +X at 30 m.
fn outward() -> Show {
    let mut show = show_of([flying(&[(0.0, [0.0; 3]), (15.0, [0.0, 0.0, 30.0]), (35.0, [100.0, 0.0, 30.0])])]);
    show.limits.max_acceleration_xy = Some(10.0);
    show
}

#[test]
fn turning_towards_the_crowd_shows() {
    let keep_out = &[rectangle([10.0, -50.0], [60.0, 150.0])];
    let at = |bearing_deg| measured(&outward(), bearing_deg, Surroundings { keep_out, ..Default::default() });
    assert_near(at(0.0).clearances[0].m, 10.0, 0.01);
    assert_near(at(4.0).clearances[0].m, 10.0 - 100.0 * 4f64.to_radians().sin(), 0.01);
    assert!(checked(&outward()).with_clearances(&at(4.0)).passed);
    let report = checked(&outward()).with_clearances(&at(30.0));
    assert_eq!(kinds(&report), [Kind::KeepOut]);
    // The deepest point is the middle of the zone, between the path's keys.
    assert_near(report.violations[0].value, -25.0, 0.01);
    assert_near(report.violations[0].from_s, 19.0, 0.05);

    let parked = show_of([flying(&[(5.0, [0.0, -20.0, 0.0])]), flying(&[(60.0, [0.0; 3])])]);
    let violation = &measured(&parked, 0.0, Surroundings { keep_out, ..Default::default() }).violations[0];
    assert_eq!((violation.from_s, violation.to_s), (0.0, 60.0));
}

#[test]
fn a_zone_with_a_ceiling_of_0_is_kept_out_of_at_any_height() {
    let keep_out = &[Zone { ceiling: Some(Height::AboveGround(0.0)), ..rectangle([-10.0, 40.0], [10.0, 80.0]) }];
    assert_near(
        measured(&outward(), 0.0, Surroundings { keep_out, ..Default::default() }).clearances[0].m,
        -10.0,
        0.01,
    );
}

#[test]
fn fences_have_ceilings_holes_and_parts() {
    let field = rectangle([-40.0, -40.0], [40.0, 120.0]);
    let clearance_m = |zones: &[Zone]| {
        measured(&outward(), 0.0, Surroundings { fences: &[zones.to_vec()], ..Default::default() }).clearances[0].m
    };
    let between = |floor, ceiling| Zone { floor: Some(floor), ceiling: Some(ceiling), ..field.clone() };
    assert_near(clearance_m(std::slice::from_ref(&field)), 20.0, 0.01);
    assert_near(clearance_m(&[between(Height::AboveGround(0.0), Height::AboveGround(35.0))]), 5.0, 0.01);
    let low = between(Height::AboveSeaLevel(0.0), Height::AboveSeaLevel(GROUND_M + 22.0));
    assert_near(clearance_m(std::slice::from_ref(&low)), -8.0, 0.01);
    assert_near(clearance_m(&[low, between(Height::AboveGround(22.0), Height::AboveGround(99.0))]), 20.0, 0.01);
    let rings = vec![field.rings[0].clone(), rectangle([-9.0, 50.0], [9.0, 56.0]).rings.remove(0)];
    assert_near(clearance_m(&[Zone { rings, ..field.clone() }]), -3.0, 0.01);
    let holes = [[-30.0, -30.0, 30.0, 110.0], [-25.0, -25.0, 25.0, 115.0]];
    let holes = holes.map(|[west, south, east, north]| rectangle([west, south], [east, north]).rings.remove(0));
    let holed = Zone { rings: [field.rings.clone(), holes.to_vec()].concat(), ..field.clone() };
    assert!(clearance_m(std::slice::from_ref(&holed)) < 0.0);
    assert!(clearance_m(&[holed, rectangle([500.0; 2], [600.0; 2])]) < 0.0);
    // A drawn top that is far underground is a mistake, and no traced outline.
    let drawn = |m| clearance_m(&[Zone { drawn_top: Some(Height::AboveSeaLevel(m)), ..field.clone() }]);
    assert_near(drawn(GROUND_M + 1.0), 20.0, 0.01);
    assert_near(drawn(120.0), 120.0 - GROUND_M - 30.0, 0.05);
}

#[test]
fn a_seam_between_two_parts_of_a_fence_is_no_edge() {
    let clearance_m = |north: Zone| {
        let fences = &[vec![rectangle([-40.0, -40.0], [40.0, 50.0]), north]];
        measured(&outward(), 0.0, Surroundings { fences, ..Default::default() }).clearances[0].m
    };
    let mut north = rectangle([-40.0, 50.0], [40.0, 120.0]);
    assert_near(clearance_m(north.clone()), 20.0, 0.01);
    north.rings[0].reverse();
    assert_near(clearance_m(north.clone()), 20.0, 0.01);
    assert_near(clearance_m(Zone { ceiling: Some(Height::AboveGround(37.0)), ..north }), 7.0, 0.01);
    // Corners on the other's side, a few centimetres off, as rounded degrees leave them.
    assert_near(clearance_m(rectangle([-12.0, 50.04], [30.0, 120.0])), 12.0, 0.05);
    assert_near(clearance_m(rectangle([-40.0, 51.0], [40.0, 120.0])), -0.5, 0.01);
}

#[test]
fn random_curves_agree_with_brute_force() {
    let (show, keep_out) = (random_show(3, 200, 60.0), [rectangle([-30.0, -40.0], [20.0, -20.0])]);
    let times = || (0..1800).map(|step| f64::from(step) * 0.01);
    let points = show.tracks.iter().flat_map(|track| times().filter_map(|time_s| track.path.position_at(time_s)));
    let distance =
        |p: DVec3| p.truncate().distance(p.truncate().clamp(DVec2::new(-30.0, -40.0), DVec2::new(20.0, -20.0)));
    let found = measured(&show, 90.0, Surroundings { keep_out: &keep_out, ..Default::default() });
    assert_near(found.clearances[0].m, points.map(distance).fold(f64::MAX, f64::min), 0.02);
}

#[test]
fn the_far_side_of_the_earth_is_far() {
    let corners = [[-170.0, -48.0], [-168.0, -48.0], [-168.0, -47.5]].map(DVec2::from);
    let keep_out = &[Zone { rings: vec![corners.to_vec()], ..Zone::default() }];
    assert!(measured(&outward(), 0.0, Surroundings { keep_out, ..Default::default() }).clearances[0].m > 1.9e7);
}

/// A ridge of this height that runs east to west, 60 m north of the site, with slopes of 45°.
struct Ridge(f64);

impl Ground for Ridge {
    fn range(&self, south_west: DVec2, north_east: DVec2) -> Result<GroundRange, String> {
        let [from_m, to_m] = [south_west, north_east].map(|corner| (corner.y - 47.0) * 111_180.0 - 60.0);
        let at = |north_m: f64| GroundRange::at(Some(GROUND_M + (self.0 - north_m.abs()).max(0.0)));
        Ok(at(from_m).union(at(to_m)).union(at(0f64.clamp(from_m, to_m))))
    }
}

#[test]
fn a_margin_is_kept_from_every_edge_and_violations_count_their_drones() {
    let hovering = |x: f64| flying(&[(0.0, [x, 0.0, 30.0]), (9.0, [x, 0.0, 30.0])]);
    let show = show_of([0.0, 10.0, 14.0, 18.0].map(hovering));
    let (fences, zones) = (&[vec![rectangle([-40.0, -40.0], [40.0, 20.0])]], &[rectangle([-40.0, 20.0], [40.0, 60.0])]);
    let counts = |margin_m| {
        let surroundings = Surroundings {
            fences,
            keep_out: zones,
            buildings: zones,
            limits: geoswarm::show::Limits { margin_m, ..Default::default() },
            terrain: None,
            ..Default::default()
        };
        measured(&show, 0.0, surroundings).violations.iter().map(|violation| violation.drone_count).collect::<Vec<_>>()
    };
    assert_eq!([1.9, 2.1, 6.1, 10.1].map(counts), [vec![], vec![1; 3], vec![2; 3], vec![3; 3]]);
}

#[test]
fn a_dropout_beside_a_zone_is_a_doubt() {
    // At 5 Hz but for 4 s, in which a vehicle can swerve 8 m and be back.
    let times_s = (0..=150).map(|step| f64::from(step) / 5.0).filter(|time_s| !(10.1..13.9).contains(time_s));
    let hovering = flying(&times_s.map(|time_s| (time_s, [0.0, 0.0, 30.0])).collect::<Vec<_>>());
    let log = Show { basis: geoswarm::show::Basis::Log, ..show_of([hovering]) };
    let doubts = |north_m| {
        let (fences, keep_out) =
            (&[vec![rectangle([-40.0; 2], [40.0, north_m])]], &[rectangle([-40.0, north_m], [40.0, 60.0])]);
        measured(&log, 0.0, Surroundings { fences, keep_out, ..Default::default() }).doubts.len()
    };
    assert_eq!([7.9, 8.1].map(doubts), [2, 0]);
}

#[test]
fn ten_thousand_parts_of_many_heights_are_one_fence() {
    let part = |index: u32| {
        let [east, north] = [index % 100, index / 100].map(|at| f64::from(at) * 6.0 - 300.0);
        let ceiling = Some(Height::AboveGround(if index % 100 < 55 { 200.0 + f64::from(index % 3) } else { 20.0 }));
        Zone { ceiling, ..rectangle([east, north], [east + 6.0, north + 6.0]) }
    };
    let fences = &[(0..10_000).map(part).collect()];
    // At 30 m up, the nearest edge is where the low parts begin.
    assert_near(measured(&outward(), 0.0, Surroundings { fences, ..Default::default() }).clearances[0].m, 30.0, 0.02);
    let uneven = |index: u32| Zone { ceiling: Some(Height::AboveGround(31.0 + f64::from(index % 97))), ..part(index) };
    let fences = &[(4000..7000).map(uneven).collect()];
    assert_eq!(measured(&outward(), 0.0, Surroundings { fences, ..Default::default() }).violations, []);
}

#[test]
fn heights_that_are_not_known_are_doubted_where_they_matter() {
    let doubts = |zone: Zone, is_fence: bool, site_height_is_unknown| {
        let zones = [vec![zone]];
        let (fences, keep_out) = if is_fence { (&zones[..], &[][..]) } else { (&[][..], &zones[0][..]) };
        let found =
            measured(&outward(), 0.0, Surroundings { fences, keep_out, site_height_is_unknown, ..Default::default() });
        (found.doubts.len(), found.violations.len())
    };
    let (around, beside) = (rectangle([-40.0, -40.0], [40.0, 120.0]), rectangle([10.0, -40.0], [40.0, 120.0]));
    let unread = |zone: &Zone| Zone { height_doubt: Some("unread".into()), ..zone.clone() };
    let over_sea = |zone: &Zone| Zone { ceiling: Some(Height::AboveSeaLevel(GROUND_M + 90.0)), ..zone.clone() };
    for is_fence in [false, true] {
        assert_eq!(doubts(unread(&around), is_fence, false), (1, 0));
        assert_eq!(doubts(over_sea(&around), is_fence, true), (1, 0));
        assert_eq!(doubts(over_sea(&around), is_fence, false), (0, usize::from(!is_fence)));
        assert_eq!(doubts(unread(&beside), is_fence, false), (0, usize::from(is_fence)));
    }
}

#[test]
fn terrain_and_buildings_are_measured() {
    let over = |top_m| measured(&outward(), 0.0, Surroundings { terrain: Some(&Ridge(top_m)), ..Default::default() });
    assert_near(over(26.0).clearances[0].m, 4.0, 0.06);
    assert_eq!(over(35.0).violations[0].kind, Kind::Terrain);
    assert_near(over(0.0).clearances[0].m, 10.0, 0.5);

    let house = |west: f64, top_m| Zone {
        ceiling: Some(Height::AboveGround(top_m)),
        ..rectangle([west, 40.0], [west + 8.0, 50.0])
    };
    let found = measured(
        &outward(),
        0.0,
        Surroundings { buildings: &[house(20.0, 50.0), house(3.0, 26.0), house(-40.0, 9.0)], ..Default::default() },
    );
    assert_eq!((found.clearances.len(), found.clearances[0].zone.as_deref()), (1, Some("3")));
    assert_near(found.clearances[0].m, 5.0, 0.01);
}

#[test]
fn zones_are_refused_without_a_site() {
    let (show, progress) = (outward(), Progress::default());
    let surroundings = Surroundings { fences: &[vec![rectangle([0.0; 2], [9.0; 2])]], ..Default::default() };
    assert_eq!(
        Envelope::of(&show, &progress).unwrap().clearances(&show, None, &surroundings, &progress),
        Err(CheckError::NoSite)
    );
}
