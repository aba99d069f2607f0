//! The tables were computed with PROJ 9.1.1 (`cart`, `topocentric` and `vgridshift` on EGM96).

use geoswarm::geodesy::{Geodetic, SiteFrame, geoid_height_m};
use glam::DVec3;

const HUNDREDTH_OF_A_MM: f64 = 1e-5;

fn rows(table: &str) -> Vec<(String, Vec<f64>)> {
    let rows: Vec<_> = csv::Reader::from_reader(table.as_bytes()).deserialize().map(Result::unwrap).collect();
    assert!(rows.len() >= 50);
    rows
}

fn place(numbers: &[f64]) -> Geodetic {
    Geodetic::new(numbers[0], numbers[1], numbers[2]).unwrap()
}

/// Longitude is undefined at the poles, so places are compared by height and position.
fn assert_same_place(found: Geodetic, expected: Geodetic, name: &str) {
    assert!((found.height_m - expected.height_m).abs() < HUNDREDTH_OF_A_MM, "{name}");
    assert!(found.to_ecef().distance(expected.to_ecef()) < HUNDREDTH_OF_A_MM, "{name}");
}

#[test]
fn ecef_agrees_with_proj_both_ways() {
    for (name, row) in rows(include_str!("../fixtures/ecef.csv")) {
        let ecef = DVec3::from_slice(&row[3..]);
        assert!(place(&row).to_ecef().distance(ecef) < HUNDREDTH_OF_A_MM, "{name}");
        assert_same_place(Geodetic::from_ecef(ecef).unwrap(), place(&row), &name);
    }
}

#[test]
fn enu_agrees_with_proj_both_ways() {
    for (name, row) in rows(include_str!("../fixtures/enu.csv")) {
        let (site, point, enu) = (SiteFrame::new(place(&row)), place(&row[3..]), DVec3::from_slice(&row[6..]));
        assert!(site.enu_from_geodetic(point).distance(enu) < HUNDREDTH_OF_A_MM, "{name}");
        assert_same_place(site.geodetic_from_enu(enu).unwrap(), point, &name);
    }
}

#[test]
fn geoid_agrees_with_proj() {
    for (name, row) in rows(include_str!("../fixtures/egm96.csv")) {
        assert!((geoid_height_m(row[0], row[1]) - row[2]).abs() < 0.01, "{name}");
    }
}

#[test]
fn numbers_that_name_no_place_are_refused() {
    assert!(Geodetic::new(91.0, 0.0, 0.0).unwrap_err().to_string().contains("latitude 91"));
    assert!(Geodetic::new(0.0, f64::NAN, 0.0).is_err());
    assert!(Geodetic::new(0.0, 0.0, f64::INFINITY).is_err());
    assert_eq!(Geodetic::from_ecef(DVec3::ZERO), None);
}
