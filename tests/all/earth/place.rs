use geoswarm::geodesy::{Coordinates, EcefRay, Geodetic, sun_direction_enu};
use glam::DVec3;
use proptest::prelude::*;

#[test]
fn coordinates_are_read_as_people_write_them() {
    for (text, expected) in [
        ("47.26,11.34,580", "47.26, 11.34, 580"),
        (" (47.26 ,\u{a0}11.34)\n", "47.26, 11.34"),
        ("47.26\t11.34\t-5 m", "47.26, 11.34, -5"),
        ("47.26 N 11.34 E", "47.26, 11.34"),
        ("11.34°w, 47.26°s", "-47.26, -11.34"),
        ("N47.26 E11.34 580", "47.26, 11.34, 580"),
        ("N 47° 15.6' E 011° 20.4'", "47.26, 11.34"),
        ("47°15'36\"N 11°20'24\"E", "47.26, 11.34"),
        ("47º 15’ 36” N, 11º 20′ 24'' E, 580m", "47.26, 11.34, 580"),
        ("47 15 36 N 11 20 24 E 30", "47.26, 11.34, 30"),
        ("-0°30' −70°15'", "-0.5, -70.25"),
        ("47,26 11,34", "47.26, 11.34"),
        ("47,26, 11,34", "47.26, 11.34"),
        ("-47,26;11,34;580,5", "-47.26, 11.34, 580.5"),
        ("47°15'36,0\"N 11°20'24,0\"E", "47.26, 11.34"),
        ("47,11", "47, 11"),
        ("47,11,580", "47, 11, 580"),
        ("47,-11", "47, -11"),
        ("-0,-90,100", "0, -90, 100"),
        ("0,0,0", "0, 0, 0"),
        ("47,5, 11", "47, 5, 11"),
        ("-33,151", "-33, 151"),
        ("0,190", "0, -170"),
    ] {
        assert_eq!(text.parse::<Coordinates>().map(|c| c.to_string()), Ok(expected.to_owned()), "{text}");
    }
}

#[test]
fn unclear_coordinates_name_the_cause() {
    for (text, cause) in [
        ("", "expected latitude"),
        ("47.26", "expected latitude"),
        ("1.0 2.0 3.0 4.0", "expected latitude"),
        ("91,0", "latitude 91"),
        ("47.26,400", "longitude 400"),
        ("nan,0", "\"nan\""),
        ("47.26,11.34,580ft", "\"ft\""),
        ("47°75'N 11°E", "below 60"),
        ("47 N 11 S", "N or S"),
        ("-47 S 11 E", "minus"),
        ("47,11 120", "commas"),
        ("47,26,11,34", "commas"),
    ] {
        let message = text.parse::<Coordinates>().expect_err(text).to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
    #[test]
    fn any_text_is_refused_or_a_place(text in "[-−0-9 ,.°'\"NSEWmé]{0,16}") {
        if let Ok(place) = text.parse::<Coordinates>() {
            prop_assert!(place.lat_deg.abs() <= 90.0 && place.lon_deg.abs() <= 180.0);
        }
    }
}

/// The worked example of NREL's Solar Position Algorithm report, whose zenith angle includes
/// 0.016 degrees of refraction.
#[test]
fn the_sun_stands_where_nrel_puts_it() {
    let golden = Geodetic::new(39.742476, -105.1786, 1830.0).unwrap();
    let sun = sun_direction_enu(golden, "2003-10-17T12:30:30-07:00".parse().unwrap());
    assert!((sun.z.acos().to_degrees() - 50.11162).abs() < 0.02);
    assert!((sun.x.atan2(sun.y).to_degrees() + 360.0 - 194.34024).abs() < 0.001);
    assert_ne!(sun_direction_enu(golden, jiff::Timestamp::MAX), DVec3::Z);
}

#[test]
fn rays_meet_the_ellipsoid_at_its_axes() {
    let down = EcefRay { origin: DVec3::Z * 1e7, direction: -DVec3::Z };
    assert!((down.hit_ellipsoid(0.0).unwrap().z - 6_356_752.314_245).abs() < 1e-5);
    let inwards = EcefRay { origin: DVec3::X * 6_378_239.0, direction: -DVec3::X };
    assert!((inwards.hit_ellipsoid(100.0).unwrap().x - 6_378_237.0).abs() < 1e-5);
    for direction in [DVec3::X, DVec3::Y] {
        assert_eq!(EcefRay { direction, ..inwards }.hit_ellipsoid(0.0), None);
    }
}

#[test]
fn the_axes_agree_with_the_systems_sine_and_cosine() {
    for step in -3600..=3600 {
        let place = Geodetic { lat_deg: f64::from(step) / 40.0, lon_deg: f64::from(step) / 9.99, height_m: 0.0 };
        let [(sin_lat, cos_lat), (sin_lon, cos_lon)] = [place.lat_deg, place.lon_deg].map(|a| a.to_radians().sin_cos());
        let up = DVec3::new(cos_lat * cos_lon, cos_lat * sin_lon, sin_lat);
        assert!(place.ecef_from_enu_axes().z_axis.distance(up) < 2e-15, "{place:?}");
    }
}
