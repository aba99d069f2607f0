//! Broken and oversized files are refused in one line, and never panic.

use geoswarm::model::{Airframe, Fit, Model};
use serde_json::{Value, json};

use super::draft::{Draft, data_uri};

const DRONE: &[u8] = include_bytes!("../../../assets/drone.glb");

#[test]
fn each_fault_is_named() {
    let square = Draft::square;
    let zeros = |count: u64, kind| json!({"componentType": 5126, "count": count, "type": kind});
    let packed = |stride: u64, count: u64| {
        let view = json!({"buffer": 0, "byteLength": 48, "byteStride": stride, "count": count, "mode": "ATTRIBUTES"});
        square().with("bufferViews/0/extensions/EXT_meshopt_compression", view)
    };
    let slide = || square().sliding(0, &[[0.0; 3], [1.0; 3]]);
    let instanced = json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 1}}});
    let many = || square().with("accessors/0", zeros(1_000_000, "VEC3")).with("accessors/1", zeros(1_000_000, "VEC2"));
    let indices = json!({"bufferView": 1, "componentType": 5125, "count": 3, "type": "SCALAR"});
    let cases = [
        (square().with("asset/version", json!("1.0")).with("nodes", json!({})), "version 1.0"),
        (square().with("asset", json!({"version": "2.1", "minVersion": "2.1"})), "version 2.1"),
        (square().with("extensionsRequired", json!(["EXT_new\nline"])), "EXT_new"),
        (square().with("scenes/0", json!({})), "nothing to draw"),
        (square().with("scene", json!(3)), "scene 3 does not exist"),
        (square().with("nodes/0/children", json!([0])), "cycle"),
        (square().with("nodes", json!([{"children": [1, 1]}, {"mesh": 0}])), "node 1 has two parents"),
        (square().with("nodes/0/scale", json!([0, 0, 0])), "one point"),
        (square().with("nodes/0/scale", json!([1e38, 1, 1])), "too large"),
        (square().with("nodes/0/mesh", json!("body")), "line 1 column"),
        (square().with("buffers/0/uri", json!("model.bin")), "buffer 0: \"model.bin\""),
        (square().with("buffers/0/uri", json!(data_uri(&[0xff; 48]))), "NaN"),
        (square().with("bufferViews/0/byteOffset", json!(u64::MAX)), "past the end of buffer 0"),
        (square().with("accessors/0/count", json!(5)), "accessor 0: it runs past the end"),
        (square().with("accessors/0/type", json!("VEC2")), "does not suit"),
        (square().with("accessors/1/count", json!(3)), "fewer values"),
        (square().with("accessors/1", indices).with("meshes/0/primitives/0/indices", json!(1)), "out of range"),
        (square().with("accessors/0", zeros(u64::MAX, "VEC3")), "4000000 triangles"),
        (square().with("accessors/1", zeros(1 << 40, "VEC3")).with("nodes/0/extensions", instanced), "placed meshes"),
        (many().with("meshes/0/primitives/0/targets", json!(vec![json!({}); 100])), "bytes of data"),
        (slide().with("accessors/2", zeros(1 << 30, "SCALAR")), "numbers in animations"),
        (slide().with("accessors/3/count", json!(1)), "animation 0: channel 0"),
        (packed(12, 1 << 40), "bytes of data"),
        (packed(7, 4), "stride"),
        (packed(12, 4), "meshopt data is damaged"),
    ];
    for (draft, cause) in cases {
        let message = draft.load().expect_err(cause).to_string();
        assert!(message.contains(cause) && !message.contains('\n'), "{message:?} should say {cause:?}");
    }
}

#[test]
fn a_later_minor_version_that_needs_no_more_than_2_0_is_read() {
    for asset in [json!({"version": "2.1"}), json!({"version": "2.1", "minVersion": "2.0"})] {
        Draft::square().with("asset", asset).load().unwrap();
    }
}

#[test]
fn other_kinds_of_file_are_refused() {
    for bytes in [&b""[..], b"glTF", b"solid drone\n", b"[1]", b"{\"type\": \"FeatureCollection\"}"] {
        assert!(Model::from_slice(bytes).unwrap_err().to_string().contains("not a glTF model"));
    }
    assert!(Model::load("no such folder/a.glb".as_ref()).unwrap_err().to_string().contains("a.glb"));
}

#[test]
fn a_truncated_file_is_refused() {
    for length in (0..40).chain((40..DRONE.len()).step_by(997)) {
        assert!(Model::from_slice(&DRONE[..length]).is_err());
        // The same, with a header that admits to the shorter length.
        let mut bytes = DRONE[..length.max(12)].to_vec();
        bytes[8..12].copy_from_slice(&(length as u32).to_le_bytes());
        assert!(Model::from_slice(&bytes).is_err());
    }
}

fn numbers(json: &mut Value) -> Vec<&mut Value> {
    match json {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(numbers).collect(),
        Value::Number(_) => vec![json],
        _ => Vec::new(),
    }
}

/// Spoils a few numbers of a GLB's JSON, or a few bytes of its binary chunk.
fn mutate(glb: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let (text, binary) = glb[20..].split_at(u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize);
    let (mut json, mut binary): (Value, _) = (serde_json::from_slice(text).unwrap(), binary.to_vec());
    for _ in 0..random.usize(1..4) {
        if random.bool() {
            let at = random.usize(8..binary.len());
            binary[at] = random.choice([0, 0x7f, 0xff, binary[at] ^ 1]).unwrap();
        } else {
            let odd = [json!(0), json!(random.u8(..12)), json!(random.u16(5120..5127)), json!(u32::MAX), json!(-1e38)];
            *random.choice(numbers(&mut json)).unwrap() = random.choice(odd).unwrap();
        }
    }
    let text = json.to_string().into_bytes();
    let [length, text_length] = [20 + text.len() + binary.len(), text.len()].map(|n| (n as u32).to_le_bytes());
    [&glb[..8], &length, &text_length, b"JSON", &text, &binary].concat()
}

/// One in `baked` of the mutants that load is also made into a drone.
pub fn survive_mutation(glb: &[u8], mutants: usize, baked: usize) {
    let mut random = fastrand::Rng::with_seed(7);
    let mut loaded = 0;
    for _ in 0..mutants {
        let Ok(model) = Model::from_slice(&mutate(glb, &mut random)).map(|loaded| loaded.value) else { continue };
        assert_eq!(model.surface(model.clips().first().map(|clip| (clip, 0.3))).len(), model.triangles());
        loaded += 1;
        if loaded % baked == 0 {
            let airframe = Airframe::new(model.into(), Fit::default());
            assert!(airframe.radius_m().is_finite() && airframe.radius_m() > 0.0);
            assert!(bytemuck::cast_slice::<_, f32>(&airframe.impostors().views).iter().all(|n| n.is_finite()));
        }
    }
    assert!(0 < loaded && loaded < mutants, "{loaded} of {mutants} loaded, so only one outcome was tried");
}

#[test]
fn mutants_of_the_built_in_drone_never_panic() {
    survive_mutation(DRONE, 100, 40);
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn mutants_of_the_samples_never_panic() {
    for name in ["pirate-meshopt", "RiggedSimple", "AnimatedMorphCube", "SimpleInstancing", "BoxInterleaved"] {
        survive_mutation(&std::fs::read(crate::data(&format!("models/{name}.glb"))).unwrap(), 100, 100);
    }
}
