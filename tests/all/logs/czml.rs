use serde_json::{Value, json};

use super::*;

const EPOCH: &str = "2024-05-01T10:00:00Z";
/// On the equator at longitude 0, where Earth-centred y is east and z is north.
const X: f64 = 6_378_237.0;

fn text(packets: Value) -> String {
    let clock = json!({"id": "document", "version": "1.0", "clock": {"interval": "2024-05-01T10:00Z/10:01:40Z"}});
    Value::from_iter([clock].iter().chain(packets.as_array().unwrap()).cloned()).to_string()
}

fn show(packets: Value) -> Show {
    open("a.czml", text(packets))
}

/// A position that is sampled at (seconds, metres east), with further keys.
fn eastwards(samples: &[(f64, f64)], mut keys: Value) -> Value {
    keys["epoch"] = EPOCH.into();
    keys["cartesian"] = samples.iter().flat_map(|&(time_s, y)| [time_s, X, y, 0.0]).collect();
    keys
}

#[track_caller]
fn assert_east(show: &Show, index: usize, expected: &[(f64, Option<f64>)]) {
    for &(time_s, y) in expected {
        assert_eq!(drone(show, index, time_s).present, y.is_some(), "at {time_s} s");
        y.into_iter().for_each(|y| assert_near(ecef(show, index, time_s), DVec3::new(X, y, 0.0), 1e-3));
    }
}

#[test]
fn packets_merge_in_any_order_within_the_last_availability() {
    let show = show(json!([
        {"id": "a", "availability": "2024-05-01T10:00:00Z/2024-05-01T10:00:01Z", "position": eastwards(&[(30.0, 9.0), (50.0, 500.0)], json!({}))},
        {"id": "pad", "position": {"cartographicDegrees": [0, 0, 0]}},
        {"id": "a", "position": {"cartesian": ["2024-05-01T10:00:10Z", X, 100, 0, "2024-05-01T10:00:30.000000000001Z", X, 300, 0]}},
        {"id": "a", "name": "Alpha", "point": {"color": {"rgba": [255, 128, 0, 255]}},
         "availability": ["2024-05-01T10:00:40Z/9999-12-31T24:00:00Z", "0000-00-00T00:00:00Z/2024-05-01T10:00:35Z"]},
    ]));
    assert_eq!(names(&show), ["Alpha"]);
    assert_east(
        &show,
        0,
        &[(9.0, None), (20.0, Some(200.0)), (35.0, Some(350.0)), (37.0, None), (50.0, Some(500.0)), (51.0, None)],
    );
    assert_eq!(drone(&show, 0, 20.0).light, [255, 55, 0]);
    assert_faces(drone(&show, 0, 20.0), Vec3::X);
}

#[test]
fn later_intervals_cover_earlier_ones_and_references_follow() {
    let whole =
        eastwards(&[(0.0, 0.0), (60.0, 60.0)], json!({"interval": "2024-05-01T10:00:00Z/2024-05-01T10:00:50Z"}));
    let show = show(json!([
        {"id": "follower", "position": {"reference": "a\\#1#position"}},
        {"id": "a#1", "position": [whole, {"interval": "2024-05-01T10:00:20Z/2024-05-01T10:00:30Z", "cartesian": [X, -7, 0]}]},
    ]));
    for index in 0..2 {
        assert_east(&show, index, &[(10.0, Some(10.0)), (25.0, Some(-7.0)), (40.0, Some(40.0)), (55.0, None)]);
    }
}

#[test]
fn extrapolation_holds_or_goes_on_for_its_duration() {
    let keys = json!({"backwardExtrapolationType": "EXTRAPOLATE", "backwardExtrapolationDuration": 5, "forwardExtrapolationType": "HOLD"});
    let show = show(json!([{"id": "a", "position": eastwards(&[(10.0, 0.0), (20.0, 20.0)], keys)}]));
    assert_east(&show, 0, &[(4.0, None), (6.0, Some(-8.0)), (15.0, Some(10.0)), (100.0, Some(20.0))]);
}

#[test]
fn polynomials_are_reproduced_by_their_degree() {
    let cubic = |t: f64| t * t * t / 100.0 - t * t / 2.0;
    let samples: Vec<_> = (0..14).map(|i| f64::from(i * i) / 4.0).map(|t| (t, cubic(t))).collect();
    let lagrange =
        |degree| eastwards(&samples, json!({"interpolationAlgorithm": "LAGRANGE", "interpolationDegree": degree}));
    let with_velocity = [0.0, 40.0].map(|t| [t, X, cubic(t), 0.0, 0.0, 0.03 * t * t - t, 0.0]).concat();
    let show = show(json!([
        {"position": lagrange(3)},
        {"position": lagrange(9)},
        {"position": {"epoch": EPOCH, "cartesianVelocity": with_velocity, "interpolationAlgorithm": "HERMITE", "interpolationDegree": 3}},
    ]));
    (0..3).for_each(|index| assert_east(&show, index, &[0.1, 7.7, 39.0].map(|t| (t, Some(cubic(t))))));
}

#[test]
fn an_orientation_is_earth_centred_with_x_forward() {
    let position = eastwards(&[(0.0, 0.0), (10.0, 1.0)], json!({}));
    // From x pointing straight up, a quarter turn about the Earth's axis, to east.
    let half = std::f64::consts::FRAC_1_SQRT_2;
    let orientation = json!({"epoch": EPOCH, "unitQuaternion": [0, 0, 0, 0, 1, 10, 0, 0, half, half]});
    let show = show(json!([{"id": "a", "position": position, "orientation": orientation}]));
    assert_faces(drone(&show, 0, 0.0), Vec3::Z);
    assert_faces(drone(&show, 0, 5.0), Vec3::new(1.0, 0.0, 1.0).normalize());
    assert_near((drone(&show, 0, 10.0).rotation * Vec3::Z).as_dvec3(), DVec3::Y, 0.01);
}

#[test]
fn what_is_left_out_although_it_may_have_flown_is_a_doubt() {
    let flying = json!({"id": "a", "position": eastwards(&[(0.0, 0.0), (9.0, 9.0)], json!({}))});
    let with = |other: Value| show(json!([flying, other]));
    assert_doubts(&with(json!({"id": "b", "position": {"cartesian": [X, 5, 0]}})), &["\"b\"", "hovers"]);
    assert_doubts(&with(json!({"id": "a", "model": {"heightReference": "RELATIVE_TO_GROUND"}})), &["above the ground"]);
    assert_doubts(&with(json!({"id": "b", "position": eastwards(&[(-4.0, 0.0), (9.0, 9.0)], json!({}))})), &["4.0 s"]);
    let unavailable = json!({"id": "a", "availability": "2024-05-01T10:01:00Z/2024-05-01T10:01:09Z"});
    assert_doubts(&with(unavailable), &["\"a\" has no position"]);
    let other = json!({"id": "b", "position": flying["position"]});
    assert_doubts(&show(json!([flying, other, {"id": "b", "delete": true}])), &["deleted"]);
    for harmless in [
        json!({"label": {"text": "Stage"}, "position": {"cartesian": [X, 5, 0]}}),
        json!({"id": "pad", "position": {"cartesian": [X, 0, 0]}}),
        json!({"id": "gate", "position": {"cartesian": [X - 30.0, 5, 0]}}),
    ] {
        assert_eq!(with(harmless).doubts, []);
    }
}

#[test]
fn bad_documents_are_refused_with_the_cause() {
    let one = |position: Value| text(json!([{"id": "a", "position": position}]));
    let moving = eastwards(&[(0.0, 0.0), (9.0, 9.0)], json!({}));
    let circle = json!([moving, {"interval": "2024-05-01T10:00:01Z/2024-05-01T10:00:02Z", "reference": "a#position"}]);
    let cases = [
        (
            one(eastwards(&[(0.0, 0.0)], json!({"referenceFrame": "INERTIAL"}))),
            "packet 2 (a): positions in the INERTIAL",
        ),
        (one(json!({"cartesian": [0, X, 0, 0]})), "need an epoch"),
        (one(json!({"epoch": EPOCH, "cartesian": [0, X, 0, 0, 1]})), "whole groups"),
        (one(json!({"epoch": EPOCH, "cartesian": [0, 1, 2, 3]})), "Earth's centre"),
        (one(json!({"epoch": EPOCH, "cartographicDegrees": [0, 8, 147, 0]})), "latitude 147"),
        (one(json!({"epoch": "May", "cartographicDegrees": [0, 8, 47, 0]})), "ISO 8601"),
        (one(json!({"cartographicDegrees": [8, 47, 0]})), "do not move"),
        (one(circle), "circle"),
        (one(moving)[..150].to_owned(), "EOF"),
        ("{}".to_owned(), "not CZML"),
    ];
    for (text, cause) in cases {
        assert_says(&refusal("a.czml", text), &[cause]);
    }
}
