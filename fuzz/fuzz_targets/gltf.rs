//! glTF and GLB: accessors, meshes, skins and animations.

#![no_main]

use geoswarm::model::Model;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(model) = Model::from_slice(bytes).map_err(geoswarm_fuzz::assert_one_line) else { return };
    let model = model.value;
    assert!(model.bbox().min.is_finite() && model.bbox().max.is_finite());
    if model.triangles() < 2000 {
        assert_eq!(model.surface(None).len(), model.triangles());
        for clip in model.clips().iter().take(2) {
            assert_eq!(model.surface(Some((clip, 0.4))).len(), model.triangles());
        }
    }
    // Baking is slow, so only a share of the inputs get that far.
    if model.triangles() < 100 && bytes.iter().fold(0, |sum, byte| sum ^ byte) < 4 {
        assert!(geoswarm::model::Airframe::new(model.into(), Default::default()).radius_m().is_finite());
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    geoswarm_fuzz::mutate_text(data, size, max_size, seed)
});
