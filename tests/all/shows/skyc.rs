use base64::Engine;
use geoswarm::show::Lights;

use super::*;

fn trajectory() -> Value {
    json!({"version": 1, "points": [[0, [0, 0, 0], []], [20, [8, 0, 0], [[0, 8, 0]]]], "takeoffTime": 1})
}

fn open_drone(settings: Value, others: &[(&str, Value)]) -> Result<Track, FormatError> {
    let show = ("show.json", json!({"version": 1, "swarm": {"drones": [{"settings": settings}]}}));
    let entries: Vec<_> = others.iter().chain([&show]).map(|(name, json)| (*name, json.to_string())).collect();
    Ok(open_bytes("a.skyc", zipped(&entries))?.value.tracks.remove(0))
}

pub(super) fn lit_by(program: &[u8]) -> Result<Track, FormatError> {
    let data = base64::engine::general_purpose::STANDARD.encode(program);
    open_drone(json!({"trajectory": trajectory(), "lights": {"version": 1, "data": data}}), &[])
}

fn lights(program: &[u8]) -> Lights {
    lit_by(program).unwrap().lights
}

/// For ever: three times a flash and a fade to red, then a fade to blue.
pub(super) const NESTED: [u8; 19] =
    [0x0C, 0, 0x0C, 3, 0x07, 5, 0x08, 255, 0, 0, 10, 0x0D, 0x08, 0, 0, 255, 25, 0x0D, 0];

#[test]
fn references_are_followed_anywhere() {
    let inline = open_drone(json!({"trajectory": trajectory()}), &[]).unwrap();
    assert_eq!(inline.path.position_at(11.0), Some(DVec3::new(2.0, 4.0, 0.0)));
    let others = [
        ("a b/settings.json", json!({"trajectory": {"takeoffTime": 1, "points": {"$ref": "../all.json#/0/points"}}})),
        ("all.json", json!([trajectory()])),
    ];
    assert_eq!(open_drone(json!({"$ref": "./a%20b/settings.json#"}), &others).unwrap(), inline);
}

#[test]
fn bad_references_and_points_are_refused() {
    let referring =
        |to: &str| open_drone(json!({"trajectory": {"$ref": to}}), &[("t.json", json!({"$ref": "t.json"}))]);
    assert_refused(referring("t.json"), "cycle");
    assert_refused(referring("../t.json"), "leaves the archive");
    assert_refused(referring("/t.json"), "leaves the archive");
    assert_refused(referring("u.json"), "show.json: drone 1: the reference \"u.json\" names no entry");
    let with = |points| open_drone(json!({"trajectory": {"$ref": "t.json"}}), &[("t.json", json!({"points": points}))]);
    assert_refused(with(json!([[1, [0, 0, 0], []], [1, [1, 0, 0], []]])), "t.json: trajectory point 2: its time");
    assert_refused(with(json!([[1e30, [0, 0, 0], []]])), "seconds of show time");
    assert_refused(with(json!([[1, [0, 0], []]])), "t.json: line 1: invalid length 2, expected a position");

    let names: Vec<_> = (0..12).map(|level| format!("{level}.json")).collect();
    let multiplying = |pair: &'_ [String]| Value::from(vec![json!({"$ref": pair[1]}); 20]);
    let mut others: Vec<_> = names.windows(2).map(|pair| (&*pair[0], multiplying(pair))).collect();
    others.push((&names[11], json!(0)));
    assert_refused(open_drone(json!({"trajectory": {"$ref": "0.json"}}), &others), "bytes by references");
}

#[test]
fn light_programs_set_fade_and_wait() {
    let played = lights(&[0x04, 255, 0, 0, 50, 0x08, 0, 0, 255, 100, 0x03, 0xC8, 0x01, 0x14, 0x81, 0x05, 9, 0]);
    let expected = [[255, 0, 0], [128, 0, 128], [0, 0, 255], [9; 3]];
    assert_eq!([0.5, 2.0, 3.9, 4.1].map(|time_s| played.colour_at(time_s)), expected);
}

#[test]
fn loops_play_as_if_written_out_and_take_no_memory() {
    let round = [NESTED[4..11].repeat(3), NESTED[12..17].to_vec()].concat();
    let (looped, written_out) = (lights(&NESTED), lights(&round.repeat(400)));
    let jumping = lights(&[&round[..], &[0x12, 0]].concat());
    assert!(looped.keys().len() < 40);
    for time_s in (0..5000).map(|step| f64::from(step) * 0.1 + 0.007) {
        for colour in [looped.colour_at(time_s), jumping.colour_at(time_s)] {
            let expected = written_out.colour_at(time_s);
            assert!((0..3).all(|channel| colour[channel].abs_diff(expected[channel]) <= 1), "at {time_s}");
        }
    }
    let billions = [&[0x0C, 255].repeat(4)[..], &[0x07, 1, 0x06, 1], &[0x0D; 4]].concat();
    assert_eq!([86_400.01, 86_400.03].map(|time_s| lights(&billions).colour_at(time_s)), [[255; 3], [0; 3]]);
}

#[test]
fn broken_light_programs_are_refused() {
    assert_refused(lit_by(&[0x0C, 0, 0x07, 0, 0x0D]), "without time passing");
    assert_refused(lit_by(&[0x12, 0]), "without time passing");
    assert_refused(lit_by(&[0x07, 1, 0x0F]), "byte 2 of the light program: 0x0f is not a command");
    assert_refused(lit_by(&[0x04, 1, 2]), "cut short");
    assert_refused(lit_by(&[0x0C, 2].repeat(9)), "loops inside each other");
}
